package io.belfry.push.log.kafka;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.log.MessageLog.Entry;
import io.belfry.push.support.Failures;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects that a partition has lost records that this process wrote or read, as after a power cut
 * of a single broker, and marks the loss in the partition itself. Any thread may call it.
 *
 * <p>Kafka gives the lost offsets to new records. So the guard appends <i>gap markers</i>, records
 * with an empty value, until one lies beyond the last offset that was lost. Every reader and every
 * cursor from before the loss then has a marker ahead of it, which gives a gap.
 */
final class RollbackGuard {
  private static final Logger LOG = LoggerFactory.getLogger(RollbackGuard.class);
  private static final int MARKERS_PER_WRITE = 10_000;

  /** Bounds the memory. Beyond it, an unverified record counts as lost. */
  private static final int MAX_UNVERIFIED = 100_000;

  private static final Map<String, Object> TUNING =
      Map.of("fetch.max.wait.ms", 1, "max.partition.fetch.bytes", 16 << 10, "max.poll.records", 1);

  private final LogTopic topic;
  private final Set<SeenRecord> unverified = ConcurrentHashMap.newKeySet();

  /** By partition, the last offset that is known to be lost. */
  private final Map<Integer, Long> lost = new ConcurrentHashMap<>();

  private volatile Map<Integer, Long> ends = Map.of();

  // Guarded by this object's lock.
  private long epoch;

  /** Lost records whose markers are written. An idle writer submits its last record repeatedly. */
  private final Set<SeenRecord> alreadyMarked = new HashSet<>();

  RollbackGuard(LogTopic topic) {
    this.topic = topic;
  }

  /** Only another program writes a null value, and that counts as a marker too. */
  static boolean isGapMarker(ConsumerRecord<byte[], byte[]> record) {
    return record.value() == null || record.value().length == 0;
  }

  /** Only a consumer's message says which partition has a record with a wrong checksum. */
  static boolean isCorruptRecord(KafkaException failure, TopicPartition where) {
    String reason = Failures.describe(failure);
    return reason.contains("partition " + where + " at offset") && reason.contains("is invalid");
  }

  /** Makes the next {@link #check} verify that Kafka still has these records. It does not block. */
  void verifyLater(Collection<SeenRecord> records) {
    for (SeenRecord record : records) {
      if (unverified.size() < MAX_UNVERIFIED) {
        unverified.add(record);
      } else {
        markLost(record.partition(), record.offset());
      }
    }
  }

  /** Makes the next {@link #check} append markers to beyond this offset. It does not block. */
  void markLost(int partition, long offset) {
    lost.merge(partition, offset, Math::max);
  }

  /** As of the last {@link #check}. It does not block. */
  long end(int partition) {
    return ends.getOrDefault(partition, 0L);
  }

  /** Blocks. After a failure, the next call does the remaining work. */
  synchronized void check() throws ExecutionException, InterruptedException {
    topic.refresh();
    if (epoch != topic.epoch()) {
      // A new topic is a gap for everybody already.
      epoch = topic.epoch();
      ends = Map.of();
      lost.clear();
    }
    unverified.removeIf(record -> record.epoch() != epoch || alreadyMarked.contains(record));
    // Copied before the ends are read, so each of these is below its end unless it was lost.
    List<SeenRecord> checking = List.copyOf(unverified);
    readEnds();
    if (!checking.isEmpty()) {
      verify(checking);
      checking.forEach(unverified::remove);
      if (alreadyMarked.size() > MAX_UNVERIFIED) {
        alreadyMarked.clear();
      }
      checking.stream()
          .filter(record -> record.offset() <= lost.getOrDefault(record.partition(), -1L))
          .forEach(alreadyMarked::add);
    }
    for (var loss : Map.copyOf(lost).entrySet()) {
      appendGapMarkers(loss.getKey(), loss.getValue());
      lost.remove(loss.getKey(), loss.getValue());
    }
  }

  private void readEnds() throws ExecutionException, InterruptedException {
    List<Integer> all = IntStream.range(0, topic.settings().log().partitions()).boxed().toList();
    Map<Integer, Long> now = topic.offsets(all, OffsetSpec.latest());
    now.forEach(
        (partition, end) -> {
          if (end < end(partition)) {
            markLost(partition, end(partition) - 1);
          }
        });
    ends = now;
  }

  private void verify(List<SeenRecord> records) throws ExecutionException, InterruptedException {
    Map<Integer, NavigableMap<Long, Long>> timestamps = new HashMap<>();
    for (SeenRecord record : records) {
      // Two timestamps at one offset cannot both be right, and -1 matches no record.
      timestamps
          .computeIfAbsent(record.partition(), partition -> new TreeMap<>())
          .merge(record.offset(), record.timestamp(), (a, b) -> a.equals(b) ? a : Long.valueOf(-1));
    }
    Map<Integer, Long> firsts = topic.offsets(timestamps.keySet(), OffsetSpec.earliest());
    Consumer<byte[], byte[]> consumer = topic.settings().kafka().consumer(TUNING);
    try {
      timestamps.forEach(
          (partition, seen) -> {
            var untrimmed = seen.tailMap(Objects.requireNonNull(firsts.get(partition)), true);
            if (!untrimmed.isEmpty() && needsGapMarker(consumer, partition, untrimmed)) {
              markLost(partition, untrimmed.lastKey());
            }
          });
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private boolean needsGapMarker(
      Consumer<byte[], byte[]> consumer, int partition, NavigableMap<Long, Long> timestamps) {
    long last = timestamps.lastKey();
    if (last >= end(partition)) {
      return true;
    }
    TopicPartition where = topic.partition(partition);
    consumer.assign(List.of(where));
    try {
      boolean replaced =
          timestamps.entrySet().stream()
              .anyMatch(
                  seen -> read(consumer, where, seen.getKey()).timestamp() != seen.getValue());
      // Another process may have appended the markers already.
      return replaced
          && (last + 1 == end(partition) || !isGapMarker(read(consumer, where, last + 1)));
    } catch (KafkaException e) {
      if (isCorruptRecord(e, where)) {
        return false; // Every reader gets its gap from that record.
      }
      throw e;
    }
  }

  private static ConsumerRecord<byte[], byte[]> read(
      Consumer<byte[], byte[]> consumer, TopicPartition where, long offset) {
    consumer.seek(where, offset);
    var records = consumer.poll(Duration.ofMillis(KafkaSettings.TIMEOUT_MILLIS));
    if (records.isEmpty()) {
      throw new TimeoutException("Kafka did not deliver offset " + offset + " of " + where);
    }
    return records.iterator().next();
  }

  private void appendGapMarkers(int partition, long lastLost)
      throws ExecutionException, InterruptedException {
    LOG.warn(
        "Kafka has lost records of {} up to offset {}, so its clients get a gap",
        topic.partition(partition),
        lastLost);
    var marker = new Entry(partition, new byte[0]);
    var writer = new TopicWriter(topic, this);
    try {
      for (long remaining = Math.max(1, lastLost + 2 - end(partition));
          remaining > 0;
          remaining -= MARKERS_PER_WRITE) {
        writer.write(Collections.nCopies((int) Math.min(remaining, MARKERS_PER_WRITE), marker));
      }
    } finally {
      writer.close();
    }
  }
}
