package io.belfry.push.inlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import tools.jackson.databind.json.JsonMapper;

/**
 * A bad entry as it is stored for an operator. Belfry never reads it back. The components are the
 * JSON's field names, so a rename changes the format.
 *
 * @param source its list, or its topic, partition and offset
 * @param truncated whether {@code entry} is only its beginning
 */
public record Rejection(
    int version, String at, String source, String reason, String entry, boolean truncated) {
  public static final int MAX_ENTRY_BYTES = 64 << 10;

  private static final int VERSION = 1;

  public static Rejection of(String source, String reason, byte[] entry) {
    int kept = Math.min(entry.length, MAX_ENTRY_BYTES);
    String text = new String(entry, 0, kept, UTF_8);
    return new Rejection(
        VERSION, Instant.now().toString(), source, reason, text, kept < entry.length);
  }

  public byte[] json() {
    return JsonMapper.shared().writeValueAsBytes(this);
  }
}
