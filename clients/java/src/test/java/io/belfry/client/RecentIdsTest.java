package io.belfry.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecentIdsTest {
  private long now;
  private final RecentIds recent = new RecentIds(() -> now);

  private static Message direct(String id) {
    return new Message("1", null, false, id);
  }

  @Test
  void anIdIsARepeatOnlyForTheSameRecipient() {
    assertThat(recent.isNew(direct("a"))).isTrue();
    assertThat(recent.isNew(direct("a"))).isFalse();
    assertThat(recent.isNew(new Message("1", "news", false, "a"))).isTrue();
    assertThat(recent.isNew(new Message("1", null, true, "a"))).isTrue();
    assertThat(recent.isNew(direct(null))).isTrue();
    assertThat(recent.isNew(direct(null))).isTrue();
  }

  @Test
  void anIdWithOtherDataIsNoRepeat() {
    // These two have one String.hashCode.
    for (boolean first : new boolean[] {true, false}) {
      assertThat(recent.isNew(new Message("\"Aa\"", null, false, "order-7"))).isEqualTo(first);
      assertThat(recent.isNew(new Message("\"BB\"", null, false, "order-7"))).isEqualTo(first);
    }
  }

  @Test
  void theLargestBatchIsRecognisedWholeAndOlderIdsAreForgotten() {
    recent.isNew(direct("older"));
    for (boolean first : new boolean[] {true, false}) {
      for (int i = 0; i < RecentIds.CAPACITY; i++) {
        assertThat(recent.isNew(direct("id-" + i))).isEqualTo(first);
      }
    }
    assertThat(recent.isNew(direct("older"))).isTrue();
  }

  @Test
  void anIdMayBeUsedAgainMuchLater() {
    recent.isNew(direct("a"));
    now += RecentIds.LIFETIME.toNanos() - 1;
    assertThat(recent.isNew(direct("a"))).isFalse();
    now++;
    assertThat(recent.isNew(direct("a"))).isTrue();
  }
}
