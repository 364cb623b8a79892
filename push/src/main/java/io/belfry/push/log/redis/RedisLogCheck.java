package io.belfry.push.log.redis;

import io.belfry.push.log.LogSettings;
import io.belfry.push.log.MessageLog.Entry;
import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisConnection;
import io.belfry.push.redis.RedisRights;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Tries what the log will do, on keys of its own, which it removes again. */
public final class RedisLogCheck {
  private static final LogSettings ONE_PARTITION =
      new LogSettings(0, Duration.ofMinutes(1), 1 << 20);

  private RedisLogCheck() {}

  /** Blocks, and throws if Redis refuses any of it. A full Redis passes. */
  public static void run(Redis redis) {
    String prefix = RedisLog.PREFIX + "check-" + UUID.randomUUID() + ":";
    RedisConnection connection = redis.connection();
    // None of these creates the key.
    RedisRights.require(
        connection,
        prefix,
        "TIME",
        "EXISTS {}",
        "UNLINK {}",
        "HGET {} a",
        "HMGET {} a",
        "HGETALL {}",
        "HLEN {}",
        "HDEL {} a",
        "LINDEX {} 0",
        "LLEN {}",
        "LPOP {}",
        "XTRIM {} MINID 1",
        "XADD {} NOMKSTREAM * a 1");
    try {
      RedisRights.require(connection, prefix + "state", "HSET {} a 1", "HINCRBY {} a 1");
      RedisRights.require(connection, prefix + "marks", "RPUSH {} a", "UNLINK {}");
      roundTrip(new LogStreams(redis, ONE_PARTITION, prefix));
    } finally {
      connection.call(
          commands ->
              commands.unlink(prefix + "state", prefix + "writers", prefix + "marks", prefix + 0));
    }
  }

  private static void roundTrip(LogStreams streams) {
    streams.append(Chunk.of(List.of(List.of(new Entry(0, new byte[1])))));
    streams.read(streams.positions().epoch(), Map.of(0, 0L), 1, Duration.ofMillis(1), 1 << 10);
  }
}
