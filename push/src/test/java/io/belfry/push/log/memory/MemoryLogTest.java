package io.belfry.push.log.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.push.log.MessageLog;
import io.belfry.push.log.MessageLog.End;
import io.belfry.push.log.MessageLog.Entry;
import io.belfry.push.log.Recorder;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryLogTest {
  private final MessageLog log = new MemoryLog(2, InstantSource.system());

  @Test
  void eachProcessHasItsOwnEpoch() {
    assertThat(new MemoryLog(2, InstantSource.system()).end(0).join().epoch())
        .isNotEqualTo(log.end(0).join().epoch());
  }

  @Test
  void aTailStartsAtTheEndAndGetsOnlyItsPartitionInOrder() {
    log.append(List.of(entry(1, "before"))).join();
    End start = log.end(1).join();
    Recorder reader = Recorder.on(log, 1);
    log.append(List.of(entry(1, "a"), entry(0, "elsewhere"), entry(1, "b"))).join();

    assertThat(reader.starts()).containsExactly(new End(start.epoch(), 1));
    assertThat(reader.records()).containsExactly("a", "b");
    assertThat(log.end(1).join()).isEqualTo(new End(start.epoch(), 3));
  }

  @Test
  void aClosedTailGetsNoMoreAndLeavesItsSuccessorAlone() {
    var first = new Recorder();
    MessageLog.Tail tail = log.tail(0, first);
    tail.close();
    Recorder second = Recorder.on(log, 0);
    tail.close();
    log.append(List.of(entry(0, "a"))).join();

    assertThat(first.records()).isEmpty();
    assertThat(second.records()).containsExactly("a");
  }

  private static Entry entry(int partition, String text) {
    return new Entry(partition, text.getBytes(UTF_8));
  }
}
