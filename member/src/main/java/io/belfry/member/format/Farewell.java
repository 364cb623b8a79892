package io.belfry.member.format;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Why a member's node is about to go, since a delete event carries no reason. It repeats the
 * origin, because a short-lived member may be gone before a monitor has read its node.
 *
 * @param clean whether the member left on purpose; anything else is a death
 * @param reason a few words of English, such as "closed without leave()"
 * @param age how long before this was written the member ended. With {@code uptime}, it places a
 *     late farewell among the other processes of the same name, without comparing two clocks
 * @param uptime how long the member had run
 * @param output the end of what it wrote. Only a node that others cannot read may hold this
 */
public record Farewell(
    Origin origin,
    boolean clean,
    @Nullable Integer exitStatus,
    @Nullable String reason,
    @Nullable Duration age,
    @Nullable Duration uptime,
    @Nullable String output) {
  private static final int VERSION = 1;

  public Farewell {
    reason = reason == null ? null : RecordJson.clip(reason);
    output = output == null ? null : ProgramOutput.tail(output);
  }

  /** A farewell without output. */
  public Farewell(
      Origin origin,
      boolean clean,
      @Nullable Integer exitStatus,
      @Nullable String reason,
      @Nullable Duration age,
      @Nullable Duration uptime) {
    this(origin, clean, exitStatus, reason, age, uptime, null);
  }

  /** A farewell that does not say when the member ran. */
  public Farewell(
      Origin origin, boolean clean, @Nullable Integer exitStatus, @Nullable String reason) {
    this(origin, clean, exitStatus, reason, null, null);
  }

  /** Sets the age in data that {@link #parse} accepts. All other fields stay, unknown ones too. */
  public static byte[] withAge(byte[] data, Duration age) {
    return RecordJson.bytes(
        RecordJson.open(data, VERSION).orElseThrow().put("ageMs", age.toMillis()));
  }

  public Farewell withUptime(Duration uptime) {
    return new Farewell(origin, clean, exitStatus, reason, age, uptime, output);
  }

  /** Empty unless the data is a farewell of this version. Only {@code "clean":true} is clean. */
  public static Optional<Farewell> parse(byte @Nullable [] data) {
    return RecordJson.open(data, VERSION).map(Farewell::read);
  }

  public byte[] toBytes() {
    ObjectNode json = RecordJson.create(VERSION);
    origin.write(json);
    RecordJson.put(json, "ageMs", age);
    RecordJson.put(json, "uptimeMs", uptime);
    return RecordJson.bytes(
        json.put("clean", clean)
            .put("exitStatus", exitStatus)
            .put("reason", reason)
            .put("output", output));
  }

  private static Farewell read(JsonNode json) {
    JsonNode status = json.path("exitStatus");
    return new Farewell(
        Origin.read(json),
        json.path("clean").booleanValue(false),
        status.isInt() ? status.intValue() : null,
        RecordJson.text(json, "reason"),
        RecordJson.duration(json, "ageMs"),
        RecordJson.duration(json, "uptimeMs"),
        json.path("output").stringValue(null));
  }
}
