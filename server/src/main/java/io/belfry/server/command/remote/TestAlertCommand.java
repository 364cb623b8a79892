package io.belfry.server.command.remote;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "test-alert",
    description = "Has the server send a test notice through its channels.")
public final class TestAlertCommand implements Callable<Integer> {
  @Mixin private ServerOptions server = new ServerOptions();

  @Parameters(arity = "0..1", paramLabel = "CHANNEL", description = "Default: every channel.")
  private @Nullable String channel;

  @Override
  public Integer call() {
    ObjectNode body = JsonMapper.shared().createObjectNode().put("channel", channel);
    JsonNode reply = new ApiClient(server).post("/v1/test-alert", body);
    JsonNode results = reply.path("results");
    // A server of release 0.1.0 says nothing of routing.
    boolean routed = reply.at("/routing/ok").asBoolean(true);
    if (server.json()) {
      System.out.println(reply);
    } else {
      for (JsonNode result : results) {
        String name = ReplyText.text(result, "channel");
        System.out.println(
            result.path("ok").asBoolean()
                ? "ok     " + name
                : "FAILED " + name + ": " + ReplyText.text(result, "error"));
      }
      for (JsonNode warning : reply.at("/routing/warnings")) {
        System.out.println((routed ? "WARN   " : "FAILED ") + warning.asString());
      }
    }
    return routed && results.valueStream().allMatch(result -> result.path("ok").asBoolean())
        ? 0
        : 1;
  }
}
