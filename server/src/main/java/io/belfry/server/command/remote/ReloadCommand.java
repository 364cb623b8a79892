package io.belfry.server.command.remote;

import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.JsonNode;

@Command(name = "reload", description = "Makes a running server read its configuration again.")
public final class ReloadCommand implements Runnable {
  @Mixin private ServerOptions server = new ServerOptions();

  @Override
  public void run() {
    JsonNode reply = new ApiClient(server).post("/v1/reload", null);
    if (server.json()) {
      System.out.println(reply);
      return;
    }
    String applied = keys(reply.path("applied"));
    System.out.printf(
        "Reloaded %s. Applied: %s%n",
        reply.path("name").asString(), applied.isEmpty() ? "no change" : applied);
    if (!reply.path("needsRestart").isEmpty()) {
      System.out.println("Only a restart applies: " + keys(reply.path("needsRestart")));
    }
    if (reply.has("note")) {
      System.out.println(reply.path("note").asString());
    }
  }

  private static String keys(JsonNode list) {
    return list.valueStream().map(JsonNode::asString).collect(Collectors.joining(", "));
  }
}
