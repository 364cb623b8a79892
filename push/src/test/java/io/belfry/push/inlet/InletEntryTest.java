package io.belfry.push.inlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InletEntryTest {
  /** Clients drop repeats by id, also when another release reads the entry again. */
  @Test
  void aMessageIdIsTheSameInEveryRelease() {
    assertThat(InletEntry.messageId("位置 1", "{}".getBytes(UTF_8)))
        .isEqualTo("-r0-OKAHheWVLz2HTmFu");
  }
}
