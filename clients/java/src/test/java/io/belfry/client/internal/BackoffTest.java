package io.belfry.client.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BackoffTest {
  private final Backoff backoff = new Backoff(new Random(1));

  @Test
  void waitsStartShortGrowToALimitAndAreSpread() {
    Set<Long> lastWaits = new HashSet<>();
    for (int outage = 0; outage < 200; outage++) {
      backoff.reset();
      assertThat(backoff.next(Duration.ZERO)).isLessThan(Duration.ofMillis(100));
      long wait = 0;
      for (int failure = 0; failure < 100; failure++) {
        wait = backoff.next(Duration.ZERO).toMillis();
        assertThat(wait).isBetween(100L, 10_000L);
      }
      assertThat(wait).isGreaterThanOrEqualTo(5000);
      lastWaits.add(wait);
    }
    assertThat(lastWaits).hasSizeGreaterThan(150);
  }

  @Test
  void waitsAsLongAsTheServerAsks() {
    assertThat(backoff.next(Duration.ofSeconds(20)).toSeconds()).isBetween(20L, 40L);
  }
}
