package io.belfry.push.inlet.kafka;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Detects that a partition has lost records that this process has read. Kafka's client compares
 * only its current position, which is before those records after a failed append or commit, or when
 * the group's offsets went back too. The inlet's thread owns it.
 */
final class RollbackDetector {
  private record Furthest(long offset, long timestamp, Optional<Integer> leaderEpoch) {
    /** Leader epochs never fall along a partition, so an earlier record cannot have a later one. */
    boolean isContradictedBy(Furthest other) {
      return other.offset == offset
          ? !equals(other)
          : other.offset < offset && other.leaderEpoch.orElse(-1) > leaderEpoch.orElse(-1);
    }
  }

  private final Map<TopicPartition, Furthest> furthest = new HashMap<>();
  private final BiConsumer<TopicPartition, Long> onRollback;

  /**
   * @param onRollback is given the position that had been reached
   */
  RollbackDetector(BiConsumer<TopicPartition, Long> onRollback) {
    this.onRollback = onRollback;
  }

  void read(ConsumerRecord<?, ?> record) {
    var partition = new TopicPartition(record.topic(), record.partition());
    var now = new Furthest(record.offset(), record.timestamp(), record.leaderEpoch());
    Furthest before = furthest.get(partition);
    if (before != null && before.isContradictedBy(now)) {
      report(partition, before.offset() + 1);
    }
    furthest.merge(partition, now, (a, b) -> a.offset() < b.offset() ? b : a);
  }

  /** The offset after the furthest record that was read, or 0. */
  long reached(TopicPartition partition) {
    Furthest last = furthest.get(partition);
    return last == null ? 0 : last.offset() + 1;
  }

  /** Also forgets the lost records, so that those in their place are not reported again. */
  void report(TopicPartition partition, long position) {
    furthest.remove(partition);
    onRollback.accept(partition, position);
  }
}
