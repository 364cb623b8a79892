package io.belfry.monitor;

import io.belfry.monitor.decide.clock.ClockOffset;
import java.time.Duration;
import java.time.Instant;

/**
 * The monitor's time. It advances with {@link System#nanoTime}, and follows a step of the wall
 * clock only when asked, so that every deadline can be moved with it. Owned by the monitor's
 * thread.
 */
final class MonotonicClock {
  private final long startNanos = System.nanoTime();
  private Instant start = Instant.now();

  Instant now() {
    return start.plusNanos(System.nanoTime() - startNanos);
  }

  /** Sets it by the wall clock if that has stepped, and returns the step, or else zero. */
  Duration followWallClock() {
    Duration step = ClockOffset.significant(Duration.between(now(), Instant.now()));
    start = start.plus(step);
    return step;
  }
}
