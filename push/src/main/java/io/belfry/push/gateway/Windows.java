package io.belfry.push.gateway;

import io.belfry.push.log.MessageLog;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The partitions that this gateway reads, which are those that its clients need, and their common
 * bounds in time and bytes. Thread-safe. What a log's reader calls never takes this object's lock,
 * because the log is called with that lock held.
 */
final class Windows implements AutoCloseable {
  /** A partition outlives its last client by this much, since clients tend to come back. */
  static final Duration LINGER = Duration.ofSeconds(30);

  /**
   * How far a burst that the event loops have yet to read may overshoot the budget. Without it, one
   * large request would push itself out of a small window before it was delivered.
   */
  private static final long UNREAD_BYTES = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 6);

  private final class Open {
    final Window window = new Window(clock, this::resized);
    final MessageLog.Tail tail;
    long neededAtMillis = clock.millis();
    boolean closed;

    /** This window's part of the total, so that closing it takes out exactly that. */
    private long counted;

    Open(int partition) {
      tail = log.tail(partition, window);
    }

    void resized(long change) {
      count(change);
      if (change > 0 && bytes.get() > budget) {
        // While it loads inside tail(), this window is not among the open ones yet.
        fit(open.values().stream().reduce(this, (a, b) -> BY_SIZE.compare(a, b) >= 0 ? a : b));
      }
    }

    synchronized void count(long change) {
      if (!closed) {
        counted += change;
        bytes.addAndGet(change);
      }
    }

    void close() {
      tail.close();
      window.close();
      synchronized (this) {
        closed = true;
        bytes.addAndGet(-counted);
      }
    }
  }

  private static final Comparator<Open> BY_SIZE = Comparator.comparingLong(o -> o.window.bytes());

  private final MessageLog log;
  private final InstantSource clock;
  private final Duration replay;
  private final long budget;
  private final Map<Integer, Open> open = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();

  Windows(MessageLog log, InstantSource clock, Duration replay, long budget) {
    this.log = log;
    this.clock = clock;
    this.replay = replay;
    this.budget = budget;
    if (!log.keepsRecords()) {
      for (int partition = 0; partition <= log.sharedPartition(); partition++) {
        open.put(partition, new Open(partition));
      }
    }
  }

  /** Keeps the partition open until the follower is removed from the window. */
  synchronized Window follow(int partition, Window.Follower follower) {
    Open found = open.get(partition);
    if (found == null) {
      found = new Open(partition);
      open.put(partition, found);
    }
    found.neededAtMillis = clock.millis();
    found.window.followers().add(follower);
    return found.window;
  }

  /** Drops what is too old, and lets go of partitions that nobody has needed for a while. */
  synchronized void sweep() {
    long now = clock.millis();
    open.forEach(
        (partition, each) -> {
          each.count(-each.window.expire(now - replay.toMillis()));
          if (!each.window.followers().isEmpty() || !log.keepsRecords()) {
            each.neededAtMillis = now;
          } else if (now - each.neededAtMillis > LINGER.toMillis()) {
            open.remove(partition);
            each.close();
          }
        });
    if (bytes.get() > budget) {
      open.values().stream().max(BY_SIZE).ifPresent(this::fit);
    }
  }

  /** The largest window gives way, so that one busy partition costs the quiet ones nothing. */
  private void fit(Open largest) {
    long excess = bytes.get() - budget;
    long slack = budget / 1024; // Spares the next records the search for the largest.
    largest.count(-largest.window.shed(excess + slack, false));
    excess = bytes.get() - budget - UNREAD_BYTES;
    if (excess > 0) {
      largest.count(-largest.window.shed(excess + slack, true));
    }
  }

  long bytes() {
    return bytes.get();
  }

  int partitions() {
    return open.size();
  }

  @Override
  public synchronized void close() {
    open.values().forEach(Open::close);
    open.clear();
  }
}
