package io.belfry.server.command.remote;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.JsonNode;

/** {@code belfry forget}. */
@Command(
    name = "forget",
    description =
        "Resolves the death of a member that is not coming back, or all those of a group.")
public final class ForgetCommand implements Runnable {
  @Mixin private ServerOptions server = new ServerOptions();
  @Mixin private Target target = new Target();

  @Override
  public void run() {
    JsonNode reply = server.client().call("POST", "/v1/forget", target.json());
    String who = ReplyText.who(target.json());
    if (server.json()) {
      System.out.println(reply);
    } else if (reply.path("done").asBoolean()) {
      System.out.printf("Forgot %s (alerts resolved: %d)%n", who, reply.path("forgotten").asInt());
    } else {
      System.out.printf("No monitor has answered yet. The next one to lead will forget %s%n", who);
    }
  }
}
