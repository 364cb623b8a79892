package io.belfry.push.log.kafka;

import io.belfry.push.log.RemoteLog;
import io.belfry.push.log.TailState;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Moves all open tails forward with one consumer. The log's reading thread owns it. */
final class TopicReader {
  /** A fetch in flight delays a newly opened tail, so none waits for long. */
  private static final Duration WAIT = Duration.ofMillis(50);

  private static final int RECORDS_PER_POLL = 5000;
  private static final long STALL_NANOS = Duration.ofSeconds(10).toNanos();

  private final LogTopic topic;
  private final RollbackGuard guard;
  private final Map<Integer, SeenRecord> latest = new HashMap<>();
  private final DisconnectDetector disconnects;
  private @Nullable Consumer<byte[], byte[]> consumer;
  private Map<Integer, TailState> assigned = Map.of();
  private long epoch;

  /** The offsets of the tails that were behind at the last stall check. */
  private Map<TailState, Long> behind = Map.of();

  private long stallCheckAt = System.nanoTime();

  TopicReader(LogTopic topic, RollbackGuard guard) {
    this.topic = topic;
    this.guard = guard;
    disconnects = new DisconnectDetector(topic::brokerChanges);
  }

  void advance(Map<Integer, TailState> tails) throws ExecutionException, InterruptedException {
    if (epoch != topic.epoch() || stalled(tails.values())) {
      close();
      epoch = topic.epoch();
    }
    updatePositions(
        tails.values().stream().filter(f -> !f.isInEpoch(epoch) || f.needsEnd()).toList());
    try {
      poll(assign(tails), tails);
    } catch (OffsetOutOfRangeException lost) {
      close();
      recover(lost, tails);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  void close() {
    if (consumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
      consumer = null;
      assigned = Map.of();
      guard.verifyLater(latest.values());
    }
  }

  /**
   * A consumer ignores a cluster whose leader epochs are older than those it knows, as after a
   * restore from a backup, and waits for ever.
   */
  private boolean stalled(Collection<TailState> tails) {
    if (System.nanoTime() - stallCheckAt < 0) {
      return false;
    }
    stallCheckAt = System.nanoTime() + STALL_NANOS;
    Map<TailState, Long> before = behind;
    behind = new HashMap<>();
    tails.stream()
        .filter(tail -> tail.next() < guard.end(tail.partition()))
        .forEach(tail -> behind.put(tail, tail.next()));
    return behind.entrySet().stream().anyMatch(before.entrySet()::contains);
  }

  private void updatePositions(List<TailState> tails)
      throws ExecutionException, InterruptedException {
    if (tails.isEmpty()) {
      return;
    }
    // The ends first: a partition with nothing recent then starts no later than a new record.
    Map<Integer, Long> ends = topic.offsets(partitions(tails), OffsetSpec.latest());
    List<TailState> fresh = tails.stream().filter(tail -> !tail.isInEpoch(epoch)).toList();
    Map<Integer, Long> recent = topic.windowStarts(partitions(fresh));
    Map<Integer, Long> firsts = topic.offsets(partitions(fresh), OffsetSpec.earliest());
    for (TailState tail : fresh) {
      long start = offset(recent, tail) < 0 ? offset(ends, tail) : offset(recent, tail);
      // One record earlier, because its time verifies a cursor at the window's start.
      tail.start(epoch, Math.max(offset(firsts, tail), start - 1));
    }
    for (TailState tail : tails) {
      tail.setEnd(offset(ends, tail));
      tail.flush();
    }
  }

  private Consumer<byte[], byte[]> assign(Map<Integer, TailState> tails) {
    if (consumer == null) {
      consumer = topic.settings().kafka().consumer(tuning());
      disconnects.watch(consumer.metrics());
    }
    if (!tails.equals(assigned)) {
      consumer.assign(tails.keySet().stream().map(topic::partition).toList());
      for (TailState tail : tails.values()) {
        if (!tail.equals(assigned.get(tail.partition()))) {
          consumer.seek(topic.partition(tail.partition()), tail.next());
        }
      }
      assigned = tails;
    }
    return consumer;
  }

  /** A fetch is bounded in bytes, but a compressed one only by how many records are unpacked. */
  private Map<String, Object> tuning() {
    int maxFitting = Math.max(1, RemoteLog.MAX_BYTES / topic.settings().neededRecordBytes());
    return Map.of(
        "fetch.max.wait.ms",
        (int) WAIT.toMillis(),
        "fetch.max.bytes",
        Math.min(4 << 20, RemoteLog.MAX_BYTES / 2),
        "max.poll.records",
        topic.status().compressed() ? maxFitting : RECORDS_PER_POLL);
  }

  private void poll(Consumer<byte[], byte[]> from, Map<Integer, TailState> tails) {
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = from.poll(WAIT);
    } catch (KafkaException e) {
      skipDamaged(from, tails.values(), e);
      return;
    }
    if (disconnects.anySinceLastCall()) {
      // The fetched records are dropped. They may be from before a rollback, and the guard verifies
      // only the records that were delivered.
      guard.verifyLater(latest.values());
      from.unsubscribe();
      assigned = Map.of();
      return;
    }
    for (TopicPartition partition : records.partitions()) {
      deliver(records.records(partition), tail(tails, partition));
    }
    // Also skips gap markers at the end, and the transaction markers of other programs.
    records.nextOffsets().forEach((where, next) -> tail(tails, where).skipTo(next.offset()));
    records.nextOffsets().keySet().forEach(where -> tail(tails, where).flush());
  }

  private void deliver(List<ConsumerRecord<byte[], byte[]>> records, TailState tail) {
    for (ConsumerRecord<byte[], byte[]> record : records) {
      // A gap marker is left out, so the tail sees a hole.
      if (!RollbackGuard.isGapMarker(record)) {
        tail.record(record.offset(), record.value(), record.timestamp());
      }
    }
    ConsumerRecord<byte[], byte[]> last = records.get(records.size() - 1);
    latest.put(
        tail.partition(), new SeenRecord(epoch, tail.partition(), last.offset(), last.timestamp()));
  }

  /** Rethrows any other failure. */
  private void skipDamaged(
      Consumer<byte[], byte[]> consumer, Collection<TailState> tails, KafkaException failure) {
    for (TailState tail : tails) {
      TopicPartition where = topic.partition(tail.partition());
      if (RollbackGuard.isCorruptRecord(failure, where)) {
        tail.skipTo(tail.next() + 1);
        consumer.seek(where, tail.next());
        return;
      }
    }
    throw failure;
  }

  /** A position is lost because the topic is new, or trimmed past it, or else rolled back. */
  private void recover(OffsetOutOfRangeException lost, Map<Integer, TailState> tails)
      throws ExecutionException, InterruptedException {
    guard.check();
    if (topic.epoch() != epoch) {
      return;
    }
    List<TailState> outOfRange =
        lost.partitions().stream().map(where -> tail(tails, where)).toList();
    Map<Integer, Long> firsts = topic.offsets(partitions(outOfRange), OffsetSpec.earliest());
    Map<Integer, Long> ends = topic.offsets(partitions(outOfRange), OffsetSpec.latest());
    for (TailState tail : outOfRange) {
      tail.skipTo(offset(firsts, tail));
      if (tail.next() > offset(ends, tail)) {
        guard.markLost(tail.partition(), tail.next() - 1);
        guard.check();
      }
    }
  }

  private static List<Integer> partitions(List<TailState> tails) {
    return tails.stream().map(TailState::partition).toList();
  }

  private static TailState tail(Map<Integer, TailState> tails, TopicPartition where) {
    return Objects.requireNonNull(tails.get(where.partition()));
  }

  private static long offset(Map<Integer, Long> offsets, TailState tail) {
    return Objects.requireNonNull(offsets.get(tail.partition()));
  }
}
