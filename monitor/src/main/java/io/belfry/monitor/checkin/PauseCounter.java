package io.belfry.monitor.checkin;

import java.time.Duration;

/**
 * Counts the times that this process stood still, and so heard nobody. Its thread waits for nothing
 * but the clock, so that a slow ZooKeeper does not look like a pause. Safe for several threads.
 */
final class PauseCounter implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(250);
  private static final Duration PAUSE = Duration.ofMillis(1_250);

  private final Thread thread = new Thread(this::run, "belfry-pauses");
  private long runningNanos = System.nanoTime();
  private long pauses;

  void start() {
    thread.start();
  }

  /** Includes a pause that has only just ended, whichever thread wakes first. */
  synchronized long count() {
    long now = System.nanoTime();
    if (now - runningNanos > PAUSE.toNanos()) {
      pauses++;
    }
    runningNanos = now;
    return pauses;
  }

  private void run() {
    try {
      while (true) {
        count();
        Thread.sleep(TICK.toMillis());
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
