package io.belfry.server.watch;

import static io.netty.handler.codec.http.HttpMethod.GET;
import static io.netty.handler.codec.http.HttpMethod.POST;

import io.belfry.monitor.admin.AdminService;
import io.belfry.monitor.admin.Status;
import io.belfry.monitor.state.MemberRef;
import io.belfry.server.config.Units;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import io.belfry.server.http.JsonBody;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.zookeeper.KeeperException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The routes that silence and forget. Names are sent in the body, where any character is safe. */
record AdminRoutes(AdminService admin) {
  private static final int MAX_NAME_LENGTH = 1_000;

  void mount(Api api) {
    api.blocking(GET, "/v1/silences", Access.READER, withZooKeeper(this::list));
    api.blocking(POST, "/v1/silences", Access.OPERATOR, withZooKeeper(this::silence));
    api.blocking(POST, "/v1/silences/end", Access.OPERATOR, withZooKeeper(this::end));
    api.blocking(POST, "/v1/forget", Access.OPERATOR, withZooKeeper(this::forget));
  }

  private static Api.Blocking withZooKeeper(Api.Blocking endpoint) {
    return call -> {
      try {
        return endpoint.answer(call);
      } catch (KeeperException e) {
        throw new ApiError(503, "ZooKeeper cannot be used now (" + e.code() + "). Try again.");
      }
    };
  }

  private Object list(Call call) throws KeeperException, InterruptedException {
    return Map.of("silences", admin.silences());
  }

  private Object silence(Call call) throws KeeperException, InterruptedException {
    JsonBody body = call.json().only("group", "member", "for");
    MemberRef target = target(body);
    Optional<Status.SilenceView> silence = admin.silence(target, duration(body));
    if (silence.isEmpty()) {
      throw new ApiError(
          409, "There are " + AdminService.MOST_SILENCES + " silences already. End some.");
    }
    ObjectNode reply = JsonMapper.shared().valueToTree(silence.get());
    return reply.put("known", admin.knows(target));
  }

  private Object end(Call call) throws KeeperException, InterruptedException {
    MemberRef target = target(call.json().only("group", "member"));
    if (!admin.endSilence(target)) {
      throw new ApiError(
          404, "There is no silence of " + target + ". `belfry silence --list` shows them.");
    }
    return Map.of("ended", true);
  }

  private Object forget(Call call) throws KeeperException, InterruptedException {
    MemberRef target = target(call.json().only("group", "member"));
    AdminService.Forgotten outcome = admin.forget(target);
    if (outcome.forgotten() == 0) {
      throw new ApiError(
          404,
          "No death or job alert of " + target + " is open. `belfry status` shows who is down.");
    }
    return outcome;
  }

  private static MemberRef target(JsonBody body) {
    String group = body.nonEmptyText("group").orElse(null);
    String member = body.nonEmptyText("member").orElse(null);
    if (group == null) {
      throw new ApiError(400, "\"group\" is missing.");
    }
    if (group.length() > MAX_NAME_LENGTH || (member != null && member.length() > MAX_NAME_LENGTH)) {
      throw new ApiError(400, "A name has at most " + MAX_NAME_LENGTH + " characters.");
    }
    return new MemberRef(group, member);
  }

  private static Duration duration(JsonBody body) {
    Duration duration;
    try {
      duration = Units.duration(body.nonEmptyText("for").orElse(""));
    } catch (IllegalArgumentException e) {
      throw new ApiError(400, "\"for\" " + e.getMessage());
    }
    if (duration.isZero()) {
      throw new ApiError(400, "\"for\" must be longer than 0.");
    }
    return duration;
  }
}
