package io.belfry.server.run.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OutputTailTest {
  private static final String KEY = "member-key-0123456789";

  @Test
  void keepsTheLastLinesWithOrWithoutANewlineAtTheEnd() {
    assertThat(tail(2, "a\nb\r\nc\n")).isEqualTo("b\nc");
    assertThat(tail(2, "a\nb\nc")).isEqualTo("b\nc");
    assertThat(tail(9, "\na\n")).isEqualTo("\na");
    assertThat(tail(1, "")).isEmpty();
  }

  @Test
  void cutsALongLineBetweenCharactersHoweverItWasWritten() {
    byte[] output = ("爬".repeat(20_000) + "end").getBytes(UTF_8);
    var random = new Random(13);
    var tail = new OutputTail(5, KEY);
    for (int at = 0, size; at < output.length; at += size) {
      size = Math.min(output.length - at, random.nextInt(10_000));
      tail.add(ByteBuffer.wrap(output, at, size));
    }

    assertThat(tail.text()).isEqualTo("爬".repeat(1364) + "end");
  }

  @Test
  void bytesThatAreNotTextStayWithinTheLimit() {
    byte[] output = new byte[50_000];
    new Random(13).nextBytes(output);
    var tail = new OutputTail(1000, KEY);
    tail.add(ByteBuffer.wrap(output));

    assertThat(tail.text().getBytes(UTF_8).length).isBetween(4093, 4096);
  }

  @Test
  void noPartOfTheKeyIsLeftAtACut() {
    assertThat(tail(1, KEY + "x".repeat(4090))).isEqualTo("***" + "x".repeat(4090));
    assertThat(tail(1, KEY.repeat(1000))).matches("\\*+");
  }

  private static String tail(int lines, String output) {
    var tail = new OutputTail(lines, KEY);
    tail.add(UTF_8.encode(output));
    return tail.text();
  }
}
