package io.belfry.monitor.decide;

import java.time.Instant;

/** Comparisons that {@link Instant} lacks. */
public final class Times {
  private Times() {}

  public static Instant earlier(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }

  public static Instant later(Instant one, Instant other) {
    return one.isAfter(other) ? one : other;
  }
}
