package io.belfry.client.internal;

import java.time.Duration;
import java.util.random.RandomGenerator;

/**
 * How long to wait before trying again. The first wait is under 0.1 s, because the other gateways
 * can take the client at once. Later ones double up to 10 s. Each is drawn from the upper half of
 * its range, so that clients that failed together do not retry together.
 */
public final class Backoff {
  private static final long FIRST_MILLIS = 100;
  private static final long MAX_MILLIS = 10_000;

  private final RandomGenerator random;
  private long ceilingMillis = FIRST_MILLIS;

  public Backoff(RandomGenerator random) {
    this.random = random;
  }

  /** The next wait, which is never shorter than what the server asked for. */
  public Duration next(Duration atLeast) {
    long shortest = Math.max(ceilingMillis / 2, atLeast.toMillis());
    ceilingMillis = Math.min(ceilingMillis * 2, MAX_MILLIS);
    return Duration.ofMillis(shortest + random.nextLong(shortest));
  }

  public void reset() {
    ceilingMillis = FIRST_MILLIS;
  }
}
