package io.belfry.bench.speed;

import java.time.Duration;

/**
 * One server's allowance of time for measuring again what the host has spoilt. It goes by stolen
 * time alone, never by the figure, and is the same for every server.
 */
final class RetryBudget {
  private Duration left;

  RetryBudget(Duration allowance) {
    left = allowance;
  }

  /** Whether to throw the figure away, and spend that much on another. */
  boolean granted(Measurement figure, Duration cost) {
    if (!figure.disturbed() || cost.compareTo(left) > 0) {
      return false;
    }
    left = left.minus(cost);
    System.err.println("  The host took the cores away meanwhile; measuring again");
    return true;
  }
}
