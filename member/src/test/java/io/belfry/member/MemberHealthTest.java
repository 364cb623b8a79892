package io.belfry.member;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.Origin;
import io.belfry.member.format.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MemberHealthTest {
  private static final Duration LIMIT = Duration.ofSeconds(10);

  private long nanos = Long.MAX_VALUE - 1;
  private Instant wall = Instant.parse("2026-03-01T08:00:00Z");
  private final MemberHealth health =
      new MemberHealth(Origin.UNKNOWN, LIMIT, () -> nanos, () -> wall);

  @Test
  void isStalledExactlyWhenIdleForTooLongHoweverTheWallClockJumps() {
    var random = new Random(3);
    Duration idle = Duration.ZERO;
    for (int step = 0; step < 2000; step++) {
      MemberRecord before = health.toRecord();
      if (random.nextInt(4) == 0) {
        health.progress();
        idle = Duration.ZERO;
      }
      Duration passed = Duration.ofSeconds(random.nextInt(7));
      idle = idle.plus(passed);
      nanos += passed.toNanos();
      wall = wall.plusSeconds(random.nextInt(-3600, 3600));

      MemberRecord after = health.toRecord();
      assertThat(after.stalled()).isEqualTo(idle.compareTo(LIMIT) > 0);
      assertThat(after.equals(before)).isEqualTo(after.stalled() == before.stalled());
    }
  }

  @Test
  void aStallDatesFromTheLastProgress() {
    nanos += Duration.ofSeconds(11).toNanos();

    assertThat(health.toRecord().stalledSince()).isEqualTo(wall.minusSeconds(11));
  }

  @Test
  void whenFullItRefusesNewProblemsButUpdatesOldOnes() {
    for (int i = 0; i < MemberRecord.MAX_PROBLEMS; i++) {
      assertThat(raise("key-" + i)).isTrue();
    }

    assertThat(raise("one more")).isFalse();
    assertThat(raise("key-0")).isTrue();
    health.solve("key-1");
    assertThat(raise("one more")).isTrue();
  }

  private boolean raise(String key) {
    return health.raise(key, new Problem(key, "summary", null));
  }
}
