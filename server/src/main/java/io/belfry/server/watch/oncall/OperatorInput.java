package io.belfry.server.watch.oncall;

import io.belfry.monitor.admin.OutdatedMonitorsException;
import io.belfry.monitor.notice.Text;
import io.belfry.monitor.state.MemberRef;
import io.belfry.server.config.Units;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.JsonBody;
import java.time.Duration;
import java.util.Optional;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/** The fields that operators' routes share, and the errors that they answer alike. */
public final class OperatorInput {
  static final int MAX_BY_LENGTH = 100;
  static final int MAX_NOTE_LENGTH = 500;
  private static final int MAX_NAME_LENGTH = 1_000;

  private OperatorInput() {}

  public static Api.Blocking withZooKeeper(Api.Blocking endpoint) {
    return call -> {
      try {
        return endpoint.answer(call);
      } catch (KeeperException e) {
        throw new ApiError(503, "ZooKeeper cannot be used now (" + e.code() + "). Try again.");
      } catch (OutdatedMonitorsException e) {
        throw new ApiError(409, String.valueOf(e.getMessage()));
      }
    };
  }

  /** Names are sent in the body, where any character is safe. */
  public static MemberRef target(JsonBody body) {
    String group =
        name(body, "group").orElseThrow(() -> new ApiError(400, "\"group\" is missing."));
    return new MemberRef(group, name(body, "member").orElse(null));
  }

  static Optional<String> name(JsonBody body, String field) {
    Optional<String> name = body.nonEmptyText(field);
    if (name.filter(text -> text.length() > MAX_NAME_LENGTH).isPresent()) {
      throw new ApiError(400, "A name has at most " + MAX_NAME_LENGTH + " characters.");
    }
    return name;
  }

  static @Nullable String by(JsonBody body) {
    return line(body, "by", MAX_BY_LENGTH);
  }

  static @Nullable String note(JsonBody body) {
    return line(body, "note", MAX_NOTE_LENGTH);
  }

  private static @Nullable String line(JsonBody body, String field, int limit) {
    String text = body.text(field).orElse("");
    if (text.codePointCount(0, text.length()) > limit) {
      throw new ApiError(400, "\"%s\" has at most %d characters.".formatted(field, limit));
    }
    return line(text, limit);
  }

  /** On one line, and null if nothing is left of it. */
  static @Nullable String line(String text, int limit) {
    String line = Text.line(text, limit);
    return line.isEmpty() ? null : line;
  }

  /** The value of {@code for}. */
  public static Duration length(String text) {
    Duration length;
    try {
      length = Units.duration(text);
    } catch (IllegalArgumentException e) {
      throw new ApiError(400, "\"for\" " + e.getMessage());
    }
    if (length.isZero()) {
      throw new ApiError(400, "\"for\" must be longer than 0.");
    }
    return length;
  }
}
