package io.belfry.monitor.decide.clock;

import io.belfry.monitor.state.ClockReading;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How far this monitor's clock is ahead of the one by which the stored deadlines were written,
 * through a step of either or because two hosts disagree. Owned by the monitor's thread.
 */
public final class ClockOffset {
  /** Less than this may be only the time that a reading took to arrive. */
  private static final Duration TOLERANCE = Duration.ofSeconds(2);

  private @Nullable ClockReading known;
  private @Nullable Instant lookedAt;
  private Duration offset = Duration.ZERO;
  private @Nullable ClockReading attempted;
  private Duration stepsSinceAttempt = Duration.ZERO;

  /** The difference between two clocks, or zero if it is too small to act on. */
  public static Duration significant(Duration difference) {
    return difference.abs().compareTo(TOLERANCE) > 0 ? difference : Duration.ZERO;
  }

  /** Updates the offset from the reading that is stored now. */
  public void read(@Nullable ClockReading stored, Instant now) {
    if (stored != null && stored.equals(attempted)) {
      offset = stepsSinceAttempt;
    } else if (stored != null && !stored.equals(known)) {
      Duration difference = Duration.between(stored.at(), now);
      // An older reading may be behind only because time has passed, but it is never ahead.
      boolean fresh = lookedAt != null && now.isBefore(lookedAt.plus(TOLERANCE));
      offset = fresh || difference.isNegative() ? difference : Duration.ZERO;
    }
    known = stored;
    lookedAt = now;
  }

  /** This monitor is about to store the reading. That may succeed although it seems to fail. */
  public void writing(@Nullable ClockReading reading) {
    attempted = reading;
    stepsSinceAttempt = Duration.ZERO;
  }

  /** It has stored the reading, and every deadline by its own clock. */
  public void wrote() {
    known = attempted;
    offset = Duration.ZERO;
  }

  public void stepped(Duration step) {
    offset = offset.plus(step);
    stepsSinceAttempt = stepsSinceAttempt.plus(step);
    lookedAt = lookedAt == null ? null : lookedAt.plus(step);
  }

  /** What to add to the stored deadlines. */
  public Duration get() {
    return significant(offset);
  }
}
