package io.belfry.member.format;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProgramOutputTest {
  @Test
  void keepsTheEndFromAWholeCharacterOn() {
    String tail = ProgramOutput.tail("爬".repeat(5_000) + "ok");

    assertThat(tail).isEqualTo("爬".repeat(1_364) + "ok");
  }

  @Test
  void leavesOnlyText() {
    assertThat(ProgramOutput.tail("\033[1;31mred\033[0m\r\n10%\r20%\0\7\tdone\n\n"))
        .isEqualTo("red\n10%\n20%\tdone");
    assertThat(ProgramOutput.tail(" \r\n\0")).isNull();
  }

  @Test
  void aFarewellKeepsIt() {
    var farewell = new Farewell(Origin.UNKNOWN, false, 1, null, null, null, "x".repeat(9_000));

    assertThat(Farewell.parse(farewell.toBytes()).orElseThrow().output()).hasSize(4_096);
  }
}
