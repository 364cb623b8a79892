package io.belfry.bench.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.bench.speed.load.Protocol;
import io.belfry.bench.speed.load.Subscriber;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScoringTest {
  @Test
  void thePayloadIs128BytesWithOneMark() {
    assertThat(Protocol.ascii(Protocol.PAYLOAD)).hasSize(128).containsOnlyOnce(Protocol.MARK);
  }

  @Test
  void marksAreCountedExactlyAmongAnyBytes() {
    var random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      byte[] bytes = new byte[1 + random.nextInt(100)];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (Protocol.MARK ^ (random.nextBoolean() ? 0 : 1 << random.nextInt(8)));
      }
      int from = random.nextInt(bytes.length);
      long marks =
          IntStream.range(from, bytes.length).filter(i -> bytes[i] == Protocol.MARK).count();
      assertThat(Subscriber.countMarks(ByteBuffer.wrap(bytes), from, bytes.length))
          .isEqualTo(marks);
    }
  }

  @Test
  void theRatioIsAgainstTheBestPeerWhicheverWayIsBetter() {
    var peers = List.of(new Measurement(10, 5, false, false), new Measurement(40, 8, false, false));
    assertThat(Row.CONNECTS.ratio(new Measurement(20, 1, false, false), peers))
        .isEqualTo(new Row.Ratio(0.5, false));
    assertThat(Row.LATENCY_P99.ratio(new Measurement(5, 1, false, false), peers))
        .isEqualTo(new Row.Ratio(2, false));
    assertThat(Row.CONNECTS.ratio(new Measurement(20, 1, true, false), peers))
        .isEqualTo(new Row.Ratio(5, true));
  }

  @Test
  void onlyWhatTheHostDisturbedIsRepeatedAndOnlyWithinTheAllowance() {
    var repeats = new RetryBudget(Duration.ofSeconds(10));
    var disturbed = new Measurement(1, 1, false, true);
    assertThat(repeats.granted(new Measurement(1, 1, true, false), Duration.ofSeconds(1)))
        .isFalse();
    assertThat(repeats.granted(disturbed, Duration.ofSeconds(8))).isTrue();
    assertThat(repeats.granted(disturbed, Duration.ofSeconds(4))).isFalse();
  }
}
