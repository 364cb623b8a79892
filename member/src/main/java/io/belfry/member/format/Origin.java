package io.belfry.member.format;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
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

  /** A process of this host that starts now. */
  public static Origin startingHere(long pid) {
    return new Origin(hostName(), pid, Instant.now().truncatedTo(ChronoUnit.MILLIS));
  }

  /** The name of a member that was given none. */
  public String defaultName() {
    return host + "-" + pid;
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

  private static String hostName() {
    // Asking InetAddress costs a DNS look-up, which can hang or fail.
    Path linux = Path.of("/proc/sys/kernel/hostname");
    try {
      return Files.exists(linux)
          ? Files.readString(linux).strip()
          : InetAddress.getLocalHost().getHostName();
    } catch (IOException unknown) {
      return "localhost";
    }
  }
}
