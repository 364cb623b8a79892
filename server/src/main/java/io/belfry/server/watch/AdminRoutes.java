package io.belfry.server.watch;

import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;

import io.belfry.monitor.admin.AdminService;
import io.belfry.monitor.admin.Status;
import io.belfry.monitor.state.MemberRef;
import io.belfry.server.config.Units;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.ApiJson;
import io.belfry.server.http.Call;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.apache.zookeeper.KeeperException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The routes that silence and forget. Names travel in the body, where any character is safe. */
final class AdminRoutes {
  private static final int LONGEST_NAME = 1_000;

  private final AdminService desk;

  AdminRoutes(AdminService desk) {
    this.desk = desk;
  }

  void mount(Api api) {
    api.blocking(
        GET, "/v1/silences", Access.OPERATOR, guarded(call -> Map.of("silences", desk.silences())));
    api.blocking(POST, "/v1/silences", Access.OPERATOR, guarded(this::silence));
    api.blocking(POST, "/v1/silences/end", Access.OPERATOR, guarded(this::end));
    api.blocking(POST, "/v1/forget", Access.OPERATOR, guarded(this::forget));
  }

  private static Api.Blocking guarded(Api.Blocking endpoint) {
    return call -> {
      try {
        return endpoint.answer(call);
      } catch (KeeperException e) {
        throw new ApiError(503, "ZooKeeper cannot be used now (" + e.code() + "). Try again.");
      }
    };
  }

  private Object silence(Call call) throws KeeperException, InterruptedException {
    JsonNode body = Fields.of(call, "group", "member", "for");
    MemberRef who = who(body);
    Status.SilenceView silence =
        desk.silence(who, length(body))
            .orElseThrow(
                () ->
                    new ApiError(
                        409,
                        "There are "
                            + AdminService.MOST_SILENCES
                            + " silences already. End some."));
    ObjectNode reply = ApiJson.MAPPER.valueToTree(silence);
    return reply.put("known", desk.knows(who));
  }

  private Object end(Call call) throws KeeperException, InterruptedException {
    MemberRef who = who(Fields.of(call, "group", "member"));
    if (!desk.endSilence(who)) {
      throw new ApiError(
          404, "There is no silence of " + who + ". `belfry silence --list` shows them.");
    }
    return Map.of("ended", true);
  }

  private Object forget(Call call) throws KeeperException, InterruptedException {
    MemberRef who = who(Fields.of(call, "group", "member"));
    AdminService.Forgotten outcome = desk.forget(who);
    if (outcome.forgotten() == 0) {
      throw new ApiError(
          404, "No death of " + who + " is open. `belfry status` shows who is down.");
    }
    return outcome;
  }

  private static MemberRef who(JsonNode body) {
    String group = Fields.text(body, "group");
    String member = Fields.text(body, "member");
    if (group == null) {
      throw new ApiError(400, "\"group\" is missing.");
    }
    if (group.length() > LONGEST_NAME || (member != null && member.length() > LONGEST_NAME)) {
      throw new ApiError(400, "A name has at most " + LONGEST_NAME + " characters.");
    }
    return new MemberRef(group, member);
  }

  private static Duration length(JsonNode body) {
    Duration length;
    try {
      length = Units.duration(Objects.requireNonNullElse(Fields.text(body, "for"), ""));
    } catch (IllegalArgumentException e) {
      throw new ApiError(400, "\"for\" " + e.getMessage());
    }
    if (length.isZero()) {
      throw new ApiError(400, "\"for\" must be longer than 0.");
    }
    return length;
  }
}
