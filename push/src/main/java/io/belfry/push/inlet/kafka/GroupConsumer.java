package io.belfry.push.inlet.kafka;

import io.belfry.push.inlet.InletSource;
import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.support.SetupException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.header.Header;

/**
 * One member of an inlet's group, which reads batches that are bounded in bytes. The inlet's thread
 * owns it, and closes it when a poll throws anything but an {@link ExecutionException}.
 */
final class GroupConsumer {
  /** What a poll found, and whether some partition could not be read. */
  record Batch(List<ConsumerRecord<byte[], byte[]>> records, boolean leaderless) {}

  private static final Duration WAIT = Duration.ofMillis(500);
  private static final Duration REFETCH_WAIT = Duration.ofSeconds(3);
  private static final long JOIN_NANOS = Duration.ofSeconds(30).toNanos();
  private static final int MAX_RECORDS = 2000;
  private static final int HEADER_OVERHEAD_BYTES = 128;

  private final Admin admin;
  private final GroupOffsets offsets;
  private final Consumer<byte[], byte[]> consumer;
  private final List<ConsumerRecord<byte[], byte[]>> unacknowledged = new ArrayList<>();

  /**
   * Where the last poll ended, which may be past its records: after a transaction's marker, say.
   */
  private final Map<TopicPartition, OffsetAndMetadata> reached = new HashMap<>();

  private boolean joined;

  GroupConsumer(
      KafkaSettings kafka, KafkaSource.Settings settings, Admin admin, GroupOffsets offsets) {
    this.admin = admin;
    this.offsets = offsets;
    consumer =
        kafka.consumer(
            Map.of(
                "group.id", settings.group(),
                "isolation.level", "read_committed",
                "session.timeout.ms", 10_000,
                "heartbeat.interval.ms", 1000,
                "metadata.max.age.ms", 30_000,
                // A fetch is bounded in compressed bytes, and what a poll unpacks only by count.
                "max.poll.records", 1));
    consumer.subscribe(List.of(settings.topic()), new RebalanceListener());
  }

  /** Begins with what was not acknowledged. Empty if the topic has been deleted. */
  Optional<Batch> poll() throws ExecutionException, InterruptedException {
    // An empty poll between two failures would look like a recovery, and hide the failure. So this
    // waits until the group is joined, and longer for records that were fetched before.
    Duration wait = unacknowledged.isEmpty() ? WAIT : REFETCH_WAIT;
    rewind();
    OffsetOutOfRangeException outOfRange = null;
    try {
      join();
      if (unacknowledged.isEmpty()) {
        collect(wait);
      }
    } catch (OffsetOutOfRangeException e) {
      outOfRange = e;
    }
    // Checked after the read, because the consumer keeps its positions when the topic is replaced.
    Optional<TopicDescription> topic = offsets.describe(admin);
    if (topic.isEmpty()) {
      return Optional.empty();
    }
    if (outOfRange != null) {
      rewind();
      offsets.recover(admin, consumer, outOfRange);
    } else if (unacknowledged.isEmpty()) {
      acknowledge(0);
    }
    offsets.checkForRollback(admin, topic.get(), unacknowledged);
    boolean leaderless = topic.get().partitions().stream().anyMatch(one -> one.leader() == null);
    return Optional.of(new Batch(List.copyOf(unacknowledged), leaderless));
  }

  /**
   * The log has the first {@code count} records, so this member goes on even if the commit fails.
   */
  void acknowledge(int count) {
    Map<TopicPartition, OffsetAndMetadata> done = new HashMap<>();
    List<ConsumerRecord<byte[], byte[]>> records = unacknowledged.subList(0, count);
    records.forEach(record -> done.put(partition(record), at(record, record.offset() + 1)));
    records.clear();
    if (unacknowledged.isEmpty()) {
      done.putAll(reached);
    }
    offsets.commit(consumer, done);
  }

  void close() {
    consumer.close(CloseOptions.timeout(Duration.ofSeconds(1)));
  }

  private void join() {
    for (long began = System.nanoTime(); !joined; collect(WAIT)) {
      if (System.nanoTime() - began > JOIN_NANOS) {
        throw new SetupException("it cannot join its consumer group");
      }
    }
  }

  private void collect(Duration wait) {
    long bytes = 0;
    for (int polls = 0; polls < MAX_RECORDS && bytes < InletSource.BATCH_BYTES; polls++) {
      ConsumerRecords<byte[], byte[]> records = consumer.poll(polls == 0 ? wait : Duration.ZERO);
      if (records.isEmpty() && records.nextOffsets().isEmpty()) {
        return;
      }
      reached.putAll(records.nextOffsets());
      for (ConsumerRecord<byte[], byte[]> record : records) {
        unacknowledged.add(record);
        bytes += size(record);
      }
    }
  }

  private void rewind() {
    Map<TopicPartition, OffsetAndMetadata> firsts = new HashMap<>();
    unacknowledged.forEach(one -> firsts.putIfAbsent(partition(one), at(one, one.offset())));
    firsts.forEach(consumer::seek);
    unacknowledged.clear();
    reached.clear();
  }

  /** With the leader's epoch, by which Kafka can tell later that the partition was rolled back. */
  private static OffsetAndMetadata at(ConsumerRecord<?, ?> record, long offset) {
    return new OffsetAndMetadata(offset, record.leaderEpoch(), "");
  }

  private static TopicPartition partition(ConsumerRecord<?, ?> record) {
    return new TopicPartition(record.topic(), record.partition());
  }

  private static long size(ConsumerRecord<?, ?> record) {
    long bytes =
        Math.max(0L, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
    for (Header header : record.headers()) {
      byte[] value = header.value();
      bytes += HEADER_OVERHEAD_BYTES + header.key().length() + (value == null ? 0 : value.length);
    }
    return bytes;
  }

  /** Kafka calls it from inside a poll. */
  private final class RebalanceListener implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      try {
        offsets.resume(admin, consumer, partitions);
        joined = true;
      } catch (ExecutionException e) {
        throw new KafkaException(e);
      } catch (InterruptedException e) {
        throw new InterruptException(e);
      }
    }

    /** The next owner reads these records again. */
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      unacknowledged.removeIf(record -> partitions.contains(partition(record)));
      partitions.forEach(reached::remove);
    }
  }
}
