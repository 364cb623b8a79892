package io.belfry.push.log.redis;

import io.belfry.push.log.redis.BoundedCodec.Value;
import io.belfry.push.redis.RedisScript;
import io.lettuce.core.StreamMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a partition's stream, whose last record is just before {@code end}.
 *
 * @param records none if the entry is damaged, and null if the read had no room left for them
 */
record StreamEntry(
    int partition, long epoch, long end, long atMillis, int bytes, @Nullable List<byte[]> records) {
  private static final Value MISSING = new Value(0, new byte[0]);

  /** Also accepts an entry that another program added to the stream. */
  static StreamEntry of(StreamMessage<String, Value> entry, String prefix) {
    int partition = Integer.parseInt(entry.getStream().substring(prefix.length()));
    String id = entry.getId();
    int dash = id.indexOf('-');
    long epoch = Long.parseUnsignedLong(id.substring(0, dash));
    long end = Long.parseUnsignedLong(id.substring(dash + 1));
    byte[] at = entry.getBody().getOrDefault("at", MISSING).bytes();
    Value packed = entry.getBody().getOrDefault("records", MISSING);
    byte[] bytes = packed.bytes();
    if (at == null || bytes == null) {
      return new StreamEntry(partition, epoch, end, 0, packed.size(), null);
    }
    try {
      // On Redis 7.2.0 to 7.2.4, Belfry 0.1.0 wrote some times as 1.7988e+12.
      long atMillis = (long) Double.parseDouble(RedisScript.text(at));
      return new StreamEntry(partition, epoch, end, atMillis, bytes.length, Chunk.unpack(bytes));
    } catch (NumberFormatException damaged) {
      return new StreamEntry(partition, epoch, end, 0, bytes.length, List.of());
    }
  }

  boolean damaged() {
    return records != null && records.isEmpty();
  }
}
