package io.belfry.monitor.checkin;

import io.belfry.monitor.state.lease.ReceiverNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * When this process last heard each member, and whether its node is known to hold what it said.
 * Safe for several threads, and never blocks for long.
 */
final class HeardMembers {
  /** Each takes about 250 bytes. */
  static final int LIMIT = 100_000;

  /** Past its timeout. A late answer to a poll must still know of a heartbeat that was in time. */
  private static final Duration KEEP = Duration.ofMinutes(1);

  private static final class Entry {
    long heardNanos;
    long keepNanos;

    /** A hash of the record that the node holds. */
    @Nullable String stored;

    /** Stands for the write in progress. A change of the node clears it. */
    @Nullable Object write;
  }

  private final Map<String, Entry> entries = new HashMap<>();

  /** False if there is no room for another member. */
  synchronized boolean hear(String key, Duration timeout) {
    if (entries.size() >= LIMIT && !entries.containsKey(key)) {
      return false;
    }
    Entry entry = entries.computeIfAbsent(key, unknown -> new Entry());
    entry.heardNanos = System.nanoTime();
    entry.keepNanos = timeout.plus(KEEP).toNanos();
    return true;
  }

  synchronized long silenceMillis(String key) {
    Entry entry = entries.get(key);
    return entry == null
        ? ReceiverNode.NEVER
        : TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - entry.heardNanos);
  }

  synchronized boolean isStored(String key, String hash) {
    Entry entry = entries.get(key);
    return entry != null && hash.equals(entry.stored);
  }

  /**
   * Call before writing the node, and run the result after. It does nothing if the node changed.
   */
  synchronized Runnable beginWrite(String key, String hash) {
    Entry entry = entries.getOrDefault(key, new Entry());
    Object write = new Object();
    entry.stored = null;
    entry.write = write;
    return () -> {
      synchronized (this) {
        if (write.equals(entry.write)) {
          entry.stored = hash;
        }
      }
    };
  }

  synchronized void nodeChanged(String key) {
    Entry entry = entries.get(key);
    if (entry != null) {
      entry.stored = null;
      entry.write = null;
    }
  }

  synchronized void anyNodeMayHaveChanged() {
    entries.keySet().forEach(this::nodeChanged);
  }

  synchronized void prune() {
    long now = System.nanoTime();
    entries.values().removeIf(entry -> now - entry.heardNanos > entry.keepNanos);
  }
}
