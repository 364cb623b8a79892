package io.belfry.server.command.remote;

import io.belfry.server.support.UserException;
import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Command(
    name = "silence",
    description = "Holds back new alerts about a group or member for a time.")
public final class SilenceCommand implements Runnable {
  @Mixin private ServerOptions server = new ServerOptions();
  @Mixin private GroupOrMember target = new GroupOrMember();

  @Option(names = "--for", paramLabel = "TIME", description = "How long, such as 30m or 2h.")
  private @Nullable Duration length;

  @Option(names = "--end", description = "End the silence now.")
  private boolean end;

  @Option(names = "--list", description = "Show the silences that are in force.")
  private boolean list;

  @Override
  public void run() {
    if (Stream.of(length != null, end, list).filter(given -> given).count() != 1) {
      throw new UserException(
          "Give one of --for, --end and --list, as in: belfry silence crawlers --for 30m");
    }
    if (length != null) {
      start(length);
    } else if (end) {
      JsonNode reply = new ApiClient(server).post("/v1/silences/end", target.json());
      System.out.println(
          server.json()
              ? reply
              : ReplyText.groupOrMember(target.json()) + " is no longer silenced");
    } else {
      list();
    }
  }

  private void start(Duration time) {
    ObjectNode body = target.json().put("for", time.toMillis() + "ms");
    JsonNode reply = new ApiClient(server).post("/v1/silences", body);
    System.out.println(server.json() ? reply : ReplyText.silence(reply, ReplyTimes.of(server)));
    if (!reply.path("known").asBoolean()) {
      System.err.println("Nothing of that name is watched now. Check it against `belfry status`.");
    }
  }

  private void list() {
    JsonNode reply = new ApiClient(server).get("/v1/silences");
    if (server.json()) {
      System.out.println(reply);
    } else if (reply.path("silences").isEmpty()) {
      System.out.println("Nothing is silenced");
    } else {
      ReplyTimes times = ReplyTimes.of(server);
      reply
          .path("silences")
          .forEach(silence -> System.out.println(ReplyText.silence(silence, times)));
    }
  }
}
