package io.belfry.push.log.redis;

import io.belfry.push.log.LogLimits;
import io.belfry.push.log.LogSettings;
import io.belfry.push.log.MessageLog;
import io.belfry.push.log.OpenTails;
import io.belfry.push.log.TailState;
import io.belfry.push.log.redis.LogStreams.Positions;
import io.belfry.push.redis.Redis;
import io.belfry.push.support.Batcher;
import io.belfry.push.support.RetryLoop;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A log with one Redis stream per partition. Appending, asking for ends and reading each have a
 * thread and a connection, and whatever is waiting for one of them shares a round trip.
 */
public final class RedisLog implements MessageLog {
  static final String PREFIX = Redis.PREFIX + "log:";

  private final LogSettings settings;
  private final OpenTails tails;
  private final Batcher<List<Entry>, Void> appends;
  private final Batcher<Integer, Positions> ends;
  private final StreamReader reader;
  private final RetryLoop reading =
      new RetryLoop("redis-log-read", Duration.ofSeconds(1), this::read);

  /** Blocks, and fails if Redis cannot serve. The caller closes {@code redis} afterwards. */
  public RedisLog(Redis redis, LogSettings settings, MeterRegistry meters) {
    tails = new OpenTails(meters);
    this.settings = settings;
    reader = new StreamReader(new LogStreams(redis, settings, PREFIX));
    var writer = new LogStreams(redis, settings, PREFIX);
    appends =
        new Batcher<>(
            "redis-log-append",
            LogLimits.MAX_BYTES,
            all -> {
              writer.append(Chunk.of(all));
              return null;
            });
    var endReader = new LogStreams(redis, settings, PREFIX);
    ends =
        new Batcher<>(
            "redis-log-ends", LogLimits.MAX_END_REQUESTS, requested -> endReader.positions());
    appends.start();
    ends.start();
    reading.start();
  }

  @Override
  public int userPartitions() {
    return settings.userPartitions();
  }

  @Override
  public CompletableFuture<Void> append(List<Entry> entries) {
    return appends.submit(entries, LogLimits.bytes(entries));
  }

  @Override
  public CompletableFuture<End> end(int partition) {
    return ends.submit(partition, 1).thenApply(at -> new End(at.epoch(), at.ends().get(partition)));
  }

  @Override
  public Tail tail(int partition, Reader partitionReader) {
    Tail tail = tails.open(partition, partitionReader);
    reading.wake();
    return tail;
  }

  @Override
  public boolean reachable() {
    return appends.working() && reading.failure().isEmpty();
  }

  @Override
  public void close() {
    appends.close();
    ends.close();
    reading.close();
  }

  private void read() {
    Map<Integer, TailState> open = tails.snapshot();
    if (!open.isEmpty()) {
      reader.advance(open);
      reading.wake();
    }
  }
}
