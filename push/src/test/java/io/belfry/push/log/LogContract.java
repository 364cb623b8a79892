package io.belfry.push.log;

import static io.belfry.push.support.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.push.log.MessageLog.End;
import io.belfry.push.log.MessageLog.Entry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What {@link MessageLog} promises, whichever store is behind it. */
public abstract class LogContract {
  protected static final LogSettings USUAL = new LogSettings(2, Duration.ofMinutes(5), 64 << 20);

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** Opens this test's log, which is empty at first, as one more process would. */
  protected abstract MessageLog open(LogSettings settings) throws Exception;

  protected <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  protected static CompletableFuture<Void> append(MessageLog log, int partition, String... texts) {
    return log.append(
        Arrays.stream(texts).map(text -> new Entry(partition, text.getBytes(UTF_8))).toList());
  }

  /** Retries as a publisher does after a 503. */
  protected static void appendOnceBack(MessageLog log, int partition, String text) {
    eventually().ignoreExceptions().untilAsserted(() -> append(log, partition, text).join());
  }

  @Test
  void anEmptyPartitionIsCaughtUpAtItsEnd() throws Exception {
    MessageLog log = open(USUAL);
    Recorder reader = Recorder.on(log, log.sharedPartition());

    assertThat(reader.starts()).containsExactly(log.end(log.sharedPartition()).join());
    assertThat(reader.records()).isEmpty();
    assertThat(log.reachable()).isTrue();
  }

  @Test
  void aTailGetsTheWindowBeforeItIsCaughtUpAndThenWhatFollows() throws Exception {
    MessageLog log = open(USUAL);
    long before = System.currentTimeMillis();
    End start = log.end(1).join();
    String[] window =
        IntStream.range(0, 12_000).mapToObj(i -> "record " + i).toArray(String[]::new);
    append(log, 1, window).join();
    append(log, 0, "elsewhere").join();

    Recorder reader = Recorder.on(log, 1);
    append(log, 1, "live").join();

    assertThat(reader.awaitRecord("live").records()).startsWith(window).hasSize(window.length + 1);
    assertThat(reader.countWhenCaughtUp()).isEqualTo(window.length);
    assertThat(reader.starts()).containsExactly(start);
    assertThat(reader.lastTime()).isBetween(before, System.currentTimeMillis());
    assertThat(log.end(1).join()).isEqualTo(new End(start.epoch(), start.offset() + 12_001));
  }

  @Test
  void recordsOfAnySizeKeepTheirOrderAndDenseOffsetsAcrossProcesses() throws Exception {
    MessageLog writer = open(USUAL);
    MessageLog other = open(USUAL);
    List<Recorder> readers = IntStream.range(0, 3).mapToObj(p -> Recorder.on(other, p)).toList();
    List<List<String>> sent = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    List<CompletableFuture<Void>> appends = new ArrayList<>();
    var random = new Random(4);
    for (int batch = 0; batch < 300; batch++) {
      List<Entry> entries = new ArrayList<>();
      for (int i = random.nextInt(20); i >= 0; i--) {
        int partition = random.nextInt(3);
        int padding = random.nextInt(200) == 0 ? 90_000 : random.nextInt(50);
        String text = batch + "\0\r\n" + i + "钟".repeat(padding);
        sent.get(partition).add(text);
        entries.add(new Entry(partition, text.getBytes(UTF_8)));
      }
      appends.add(writer.append(entries));
    }
    appends.forEach(CompletableFuture::join);

    for (int partition = 0; partition < 3; partition++) {
      Recorder reader = readers.get(partition);
      List<String> expected = sent.get(partition);
      eventually().until(() -> reader.records().size() >= expected.size());
      assertThat(reader.records().equals(expected)).as("the same records in order").isTrue();
      assertThat(reader.starts()).hasSize(1);
      End start = reader.lastStart();
      assertThat(writer.end(partition).join())
          .isEqualTo(new End(start.epoch(), start.offset() + expected.size()));
    }
  }

  @Test
  void oneAppendMayBeLargerThanAStoreTakesAtOnce() throws Exception {
    MessageLog log = open(USUAL);
    String[] large =
        IntStream.range(0, 10).mapToObj(i -> i + "x".repeat(2 << 20)).toArray(String[]::new);
    append(log, 0, large).join();

    assertThat(Recorder.on(log, 0).records())
        .extracting(record -> record.charAt(0) + ":" + record.length())
        .isEqualTo(IntStream.range(0, 10).mapToObj(i -> i + ":" + large[i].length()).toList());
  }

  @Test
  void aClosedTailGetsNoMoreAndItsPartitionCanBeOpenedAgain() throws Exception {
    MessageLog log = open(USUAL);
    var first = new Recorder();
    MessageLog.Tail tail = log.tail(0, first);
    append(log, 0, "a").join();
    first.awaitRecord("a");
    tail.close();
    Recorder second = Recorder.on(log, 0);
    tail.close();
    append(log, 0, "b").join();

    assertThat(second.awaitRecord("b").records()).containsExactly("a", "b");
    assertThat(first.records()).containsExactly("a");
  }

  @Test
  protected void recordsLeaveTheWindowWithTimeButKeepTheirOffsets() throws Exception {
    MessageLog log = open(new LogSettings(2, Duration.ofMillis(200), 64 << 20));
    append(log, 0, "a", "b").join();
    End end = log.end(0).join();

    eventually()
        .untilAsserted(
            () -> {
              var reader = new Recorder();
              MessageLog.Tail tail = log.tail(0, reader);
              reader.awaitStarts(1);
              tail.close();
              assertThat(reader.starts()).containsExactly(end);
              assertThat(reader.records()).isEmpty();
            });
  }
}
