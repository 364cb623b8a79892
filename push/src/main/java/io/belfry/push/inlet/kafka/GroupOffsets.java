package io.belfry.push.inlet.kafka;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.belfry.push.inlet.kafka.TopicHistory.Identity;
import io.belfry.push.kafka.KafkaTopics;
import io.belfry.push.support.SetupException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a group reads each partition of one topic. An instance serves one topic id, and
 * writes that id into each commit, so no offset is ever applied to a later topic of the same name.
 */
final class GroupOffsets {
  private static final String COMMIT_PREFIX = "belfry:v1:";
  private static final long END_CHECK_NANOS = Duration.ofSeconds(5).toNanos();

  private final KafkaSource.Settings settings;
  private final Identity identity;
  private final TopicHistory history;
  private final java.util.function.Consumer<String> onLoss;

  /** Where partitions begin for which this process has not yet seen a commit. */
  private final Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();

  private final RollbackDetector rollbacks;
  private long endCheckAt = System.nanoTime();

  GroupOffsets(
      KafkaSource.Settings settings,
      Identity identity,
      TopicHistory history,
      java.util.function.Consumer<String> onLoss) {
    this.settings = settings;
    this.identity = identity;
    this.history = history;
    this.onLoss = onLoss;
    rollbacks =
        new RollbackDetector(
            (partition, position) ->
                onLoss.accept(
                    "partition %d went back to older data after offset %d had been reached"
                        .formatted(partition.partition(), position)));
  }

  Identity identity() {
    return identity;
  }

  /** Empty if the topic was deleted, whether or not another has taken its name. */
  Optional<TopicDescription> describe(Admin admin) throws ExecutionException, InterruptedException {
    return KafkaTopics.find(admin, settings.topic())
        .filter(topic -> topic.topicId().toString().equals(identity.topicId()));
  }

  /** Gives a start to each partition that has no commit. */
  void chooseStarts(Admin admin) throws ExecutionException, InterruptedException {
    Set<TopicPartition> missing =
        describe(admin)
            .orElseThrow(() -> new SetupException("the topic was deleted"))
            .partitions()
            .stream()
            .map(partition -> new TopicPartition(settings.topic(), partition.partition()))
            .collect(toSet());
    Map<TopicPartition, OffsetAndMetadata> chosen = new HashMap<>();
    if (committed(admin).isEmpty() && starts.isEmpty()) {
      chosen.putAll(firstStarts(admin, missing));
    }
    // Read last: if another process has started the group meanwhile, its offsets are used.
    Set<TopicPartition> committed = committed(admin);
    missing.removeAll(committed);
    missing.removeAll(starts.keySet());
    chosen.keySet().retainAll(missing);
    // What remains is a partition that was added later, so all of its records are new.
    offsets(admin, missing, OffsetSpec.earliest()).forEach(chosen::putIfAbsent);
    starts.putAll(chosen);
    starts.keySet().removeAll(committed);
    if (!committed.isEmpty()) {
      history.write(identity);
    } else if (commitBeforeJoining(admin, starts)) {
      starts.clear();
      history.write(identity);
    }
  }

  /** Positions the consumer on partitions that it has just been given. */
  void resume(Admin admin, Consumer<?, ?> consumer, Collection<TopicPartition> partitions)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(Set.copyOf(partitions));
    Map<TopicPartition, OffsetAndMetadata> fresh = new HashMap<>();
    for (TopicPartition partition : partitions) {
      OffsetAndMetadata at = committed.get(partition);
      if (!applies(at)) {
        if (!starts.containsKey(partition)) {
          chooseStarts(admin);
        }
        at = starts.get(partition);
        if (at == null) {
          throw new SetupException("its group's offsets changed while it joined");
        }
        fresh.put(partition, at);
      }
      consumer.seek(partition, at);
    }
    commit(consumer, fresh);
    starts.keySet().removeAll(Set.copyOf(partitions));
  }

  /** Moves the consumer off positions that the topic no longer has, and reports the loss. */
  void recover(Admin admin, Consumer<?, ?> consumer, OffsetOutOfRangeException failure)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, Long> positions = failure.offsetOutOfRangePartitions();
    Map<TopicPartition, OffsetAndMetadata> next =
        offsets(admin, positions.keySet(), newGroupStart());
    if (failure instanceof LogTruncationException truncation) {
      next.putAll(truncation.divergentOffsets());
    }
    for (var oldest : offsets(admin, positions.keySet(), OffsetSpec.earliest()).entrySet()) {
      TopicPartition partition = oldest.getKey();
      long position = positions.getOrDefault(partition, 0L);
      if (position < oldest.getValue().offset()) {
        next.put(partition, oldest.getValue());
        onLoss.accept(
            "Kafka deleted offsets %d to %d of partition %d before they were read"
                .formatted(position, oldest.getValue().offset() - 1, partition.partition()));
      } else {
        rollbacks.report(partition, position);
      }
    }
    next.forEach(consumer::seek);
    commit(consumer, next);
  }

  /** Reports a rollback that the records of a poll reveal, or else a partition's end. */
  void checkForRollback(
      Admin admin, TopicDescription topic, List<ConsumerRecord<byte[], byte[]>> records)
      throws ExecutionException, InterruptedException {
    records.forEach(rollbacks::read);
    if (System.nanoTime() - endCheckAt < 0) {
      return;
    }
    Set<TopicPartition> read =
        topic.partitions().stream()
            .filter(partition -> partition.leader() != null)
            .map(partition -> new TopicPartition(settings.topic(), partition.partition()))
            .filter(partition -> rollbacks.reached(partition) > 0)
            .collect(toSet());
    try {
      for (var end : offsets(admin, read, OffsetSpec.latest()).entrySet()) {
        long reached = rollbacks.reached(end.getKey());
        // Described again, because the end may be that of a topic that has just taken the name.
        if (end.getValue().offset() < reached && describe(admin).isPresent()) {
          rollbacks.report(end.getKey(), reached);
        }
      }
    } finally {
      // Also after a failure, so that one leader that hangs does not stop the other partitions.
      endCheckAt = System.nanoTime() + END_CHECK_NANOS;
    }
  }

  void commit(Consumer<?, ?> consumer, Map<TopicPartition, OffsetAndMetadata> offsets) {
    if (!offsets.isEmpty()) {
      consumer.commitSync(withTopicId(offsets));
      history.write(identity);
    }
  }

  /**
   * For a group with no offsets at all. The history names a topic only after a commit for it, so it
   * distinguishes a new group from one that has lost its offsets.
   */
  private Map<TopicPartition, OffsetAndMetadata> firstStarts(
      Admin admin, Set<TopicPartition> partitions) throws ExecutionException, InterruptedException {
    Identity before = history.read().orElse(null);
    boolean anotherTopic =
        before != null
            && before.clusterId().equals(identity.clusterId())
            && !before.equals(identity);
    var offsets =
        offsets(admin, partitions, anotherTopic ? OffsetSpec.earliest() : newGroupStart());
    if (before != null && !before.topicId().isEmpty() && committed(admin).isEmpty()) {
      if (anotherTopic) {
        onLoss.accept(
            "the topic was deleted and made again, with whatever was unread in the old one");
      } else if (settings.existingEvents()) {
        onLoss.accept("its group's offsets are gone, so it starts again at the topic's end");
      }
    }
    return offsets;
  }

  private OffsetSpec newGroupStart() {
    return settings.existingEvents() ? OffsetSpec.latest() : OffsetSpec.earliest();
  }

  /** Joining takes seconds, and a restart within them would otherwise choose a later start. */
  private boolean commitBeforeJoining(Admin admin, Map<TopicPartition, OffsetAndMetadata> offsets)
      throws ExecutionException, InterruptedException {
    try {
      admin.alterConsumerGroupOffsets(settings.group(), withTopicId(offsets)).all().get();
      return true;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownMemberIdException) {
        return false; // The group has members, so only one of them may commit.
      }
      throw e;
    }
  }

  private Set<TopicPartition> committed(Admin admin)
      throws ExecutionException, InterruptedException {
    return admin
        .listConsumerGroupOffsets(settings.group())
        .partitionsToOffsetAndMetadata()
        .get()
        .entrySet()
        .stream()
        .filter(at -> at.getKey().topic().equals(settings.topic()) && applies(at.getValue()))
        .map(Map.Entry::getKey)
        .collect(toSet());
  }

  /** A commit without a topic id is an operator's, or an older release's, and is trusted. */
  private boolean applies(@Nullable OffsetAndMetadata commit) {
    return commit != null
        && (!commit.metadata().startsWith(COMMIT_PREFIX)
            || commit.metadata().equals(commitMetadata()));
  }

  private Map<TopicPartition, OffsetAndMetadata> withTopicId(
      Map<TopicPartition, OffsetAndMetadata> offsets) {
    Map<TopicPartition, OffsetAndMetadata> withTopicId = new HashMap<>(offsets);
    withTopicId.replaceAll(
        (partition, at) -> new OffsetAndMetadata(at.offset(), at.leaderEpoch(), commitMetadata()));
    return withTopicId;
  }

  private String commitMetadata() {
    return COMMIT_PREFIX + identity.topicId();
  }

  /** With the leader's epoch, by which Kafka can tell a rollback before any record was read. */
  private static Map<TopicPartition, OffsetAndMetadata> offsets(
      Admin admin, Set<TopicPartition> partitions, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    admin
        .listOffsets(
            partitions.stream().collect(toMap(partition -> partition, partition -> which)),
            new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
        .all()
        .get()
        .forEach(
            (partition, at) ->
                offsets.put(partition, new OffsetAndMetadata(at.offset(), at.leaderEpoch(), "")));
    return offsets;
  }
}
