package io.belfry.push.gateway.protocol;

import io.belfry.push.gateway.connection.ByeReason;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * An event loop's welcomed connections. Each tick visits one bucket of them, so that all are seen
 * once a second, their pings are spread, and none needs a timer. Owned by that loop.
 */
public final class ActiveConnections {
  public static final long TICK_MILLIS = 100;

  private static final int BUCKETS = (int) (1000 / TICK_MILLIS);

  private final List<Set<ProtocolHandler>> buckets = new ArrayList<>();
  private int nextBucket;
  private int byesPerTick;

  public ActiveConnections() {
    for (int i = 0; i < BUCKETS; i++) {
      buckets.add(new LinkedHashSet<>());
    }
  }

  void add(ProtocolHandler handler) {
    bucketOf(handler).add(handler);
  }

  void remove(ProtocolHandler handler) {
    bucketOf(handler).remove(handler);
  }

  public void tick(long now, long wallMillis) {
    nextBucket = (nextBucket + 1) % BUCKETS;
    for (ProtocolHandler handler : List.copyOf(buckets.get(nextBucket))) {
      handler.checkDeadlines(now, wallMillis);
    }
    if (byesPerTick > 0) {
      drainSome();
    }
  }

  /** Sends all clients elsewhere, evenly over at most that time. */
  public void drain(long millis) {
    int count = buckets.stream().mapToInt(Set::size).sum();
    long ticks = Math.max(1, millis / TICK_MILLIS);
    byesPerTick = (int) ((count + ticks - 1) / ticks);
    drainSome();
  }

  public void abortAll() {
    buckets.stream().flatMap(Set::stream).toList().forEach(ProtocolHandler::abort);
  }

  private void drainSome() {
    List<ProtocolHandler> next = buckets.stream().flatMap(Set::stream).limit(byesPerTick).toList();
    next.forEach(handler -> handler.reject(ByeReason.DRAINING));
  }

  private Set<ProtocolHandler> bucketOf(ProtocolHandler handler) {
    return buckets.get(Math.floorMod(handler.hashCode(), BUCKETS));
  }
}
