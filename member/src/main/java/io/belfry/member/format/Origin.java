package io.belfry.member.format;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Where a member runs. A member that does not use this library may leave out any of it.
 *
 * @param started by the member's own clock: for people to read, never to compare
 */
public record Origin(@Nullable String host, @Nullable Long pid, @Nullable Instant started) {
  public static final Origin UNKNOWN = new Origin(null, null, null);

  public Origin {
    host = host == null ? null : RecordJson.clip(host);
  }

  static Origin read(JsonNode json) {
    return new Origin(
        RecordJson.text(json, "host"),
        RecordJson.number(json, "pid"),
        RecordJson.instant(json, "started"));
  }

  void write(ObjectNode json) {
    json.put("host", host).put("pid", pid);
    RecordJson.put(json, "started", started);
  }
}
