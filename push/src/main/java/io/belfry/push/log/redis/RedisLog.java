package io.belfry.push.log.redis;

import io.belfry.push.log.LogSettings;
import io.belfry.push.log.RemoteLog;
import io.belfry.push.log.TailState;
import io.belfry.push.log.redis.LogStreams.Positions;
import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisConnection;
import io.belfry.push.redis.RedisRights;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;

/** A log with one Redis stream per partition. Each of its threads has a connection. */
public final class RedisLog extends RemoteLog {
  static final String PREFIX = Redis.PREFIX + "log:";

  private final StreamReader reader;
  private final LogStreams writer;
  private final LogStreams endReader;

  /** Blocks, and fails if Redis cannot serve. The caller closes {@code redis} afterwards. */
  public RedisLog(Redis redis, LogSettings settings, MeterRegistry meters) {
    super("redis-log", settings, meters);
    reader = new StreamReader(new LogStreams(redis, settings, PREFIX));
    writer = new LogStreams(redis, settings, PREFIX);
    endReader = new LogStreams(redis, settings, PREFIX);
    startThreads();
  }

  /**
   * Tries what the log will do, on keys of its own, which it removes again. A full Redis passes.
   */
  public static void requireRights(Redis redis) {
    String prefix = PREFIX + "check-" + UUID.randomUUID() + ":";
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
      var onePartition = new LogSettings(0, Duration.ofMinutes(1), 1 << 20);
      var streams = new LogStreams(redis, onePartition, prefix);
      streams.append(Chunk.of(List.of(List.of(new Entry(0, new byte[1])))));
      streams.read(streams.positions().epoch(), Map.of(0, 0L), 1, Duration.ofMillis(1), 1 << 10);
    } finally {
      connection.call(
          commands ->
              commands.unlink(prefix + "state", prefix + "writers", prefix + "marks", prefix + 0));
    }
  }

  @Override
  public boolean reachable() {
    return appends.working() && super.reachable();
  }

  @Override
  protected void write(List<List<Entry>> batch) {
    writer.append(Chunk.of(batch));
  }

  @Override
  protected IntFunction<End> readEnds(List<Integer> partitions) {
    Positions now = endReader.positions();
    return partition -> new End(now.epoch(), now.ends().get(partition));
  }

  @Override
  protected void advance(Map<Integer, TailState> open) {
    reader.advance(open);
  }
}
