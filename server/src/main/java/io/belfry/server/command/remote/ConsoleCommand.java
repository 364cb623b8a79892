package io.belfry.server.command.remote;

import io.belfry.server.console.Console;
import java.net.URI;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.json.JsonMapper;

@Command(name = "console", description = "Prints a link that signs in to the console, once.")
public final class ConsoleCommand implements Runnable {
  @Mixin private ServerOptions server = new ServerOptions();

  @Override
  public void run() {
    String code = new ApiClient(server).post("/v1/console/codes", null).path("code").asString();
    URI link = Console.link(server.url(), code);
    System.out.println(
        server.json() ? JsonMapper.shared().writeValueAsString(Map.of("link", link)) : link);
  }
}
