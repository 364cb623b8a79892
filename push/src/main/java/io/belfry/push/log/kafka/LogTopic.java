package io.belfry.push.log.kafka;

import static java.util.stream.Collectors.toMap;

import io.belfry.push.kafka.KafkaTopics;
import io.belfry.push.support.Failures;
import io.belfry.push.support.SetupException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log's topic, as Kafka's admin client sees it. Its methods block, and any thread may call
 * them. The epoch comes from the topic's id.
 */
final class LogTopic implements AutoCloseable {
  /**
   * The topic as of the last {@link #refresh}.
   *
   * @param writable brokers may answer while too few are left to write
   * @param compressed whether records may be larger than their size in a fetch
   */
  record Status(long epoch, boolean writable, boolean compressed, long maxRecordBytes) {}

  private static final Logger LOG = LoggerFactory.getLogger(LogTopic.class);

  private final TopicSettings settings;
  private final String name;
  private final AtomicLong brokerChanges = new AtomicLong();
  private volatile Admin admin;
  private volatile Status status = new Status(0, false, false, Long.MAX_VALUE);

  // Guarded by this object's lock.
  private List<Integer> leaders = List.of();
  private final DisconnectDetector disconnects = new DisconnectDetector(() -> leaders);

  LogTopic(TopicSettings settings) {
    this.settings = settings;
    name = settings.name();
    admin = settings.kafka().admin();
    disconnects.watch(admin.metrics());
  }

  /** Changes nothing, and returns the cluster's id. */
  String check() throws ExecutionException, InterruptedException {
    TopicCheck.run(admin, settings);
    return admin.describeCluster().clusterId().get();
  }

  /** Creates the topic if it is new, and keeps an old one's records for the replay window. */
  void open() throws ExecutionException, InterruptedException {
    boolean missing = KafkaTopics.find(admin, name).isEmpty();
    ensure();
    try {
      TopicCheck.run(admin, settings);
    } catch (SetupException e) {
      if (missing) {
        deleteIfUnusable();
      }
      throw e;
    }
    lengthenRetention();
    refresh();
  }

  /** Reads the epoch again, and recreates a topic that was deleted. */
  synchronized void refresh() throws ExecutionException, InterruptedException {
    try {
      read();
    } catch (ExecutionException | IllegalStateException e) {
      // The client's own thread may have died, which it never recovers from.
      Admin failed = admin;
      admin = settings.kafka().admin();
      disconnects.watch(admin.metrics());
      brokerChanges.incrementAndGet();
      failed.close(Duration.ZERO);
      throw e;
    }
  }

  static boolean takesWrites(TopicPartitionInfo partition, long quorum) {
    return partition.leader() != null
        && partition.isr().size() >= Math.min(quorum, partition.replicas().size());
  }

  TopicSettings settings() {
    return settings;
  }

  Status status() {
    return status;
  }

  long epoch() {
    return status.epoch();
  }

  /**
   * Increases whenever a connection to a broker was lost or a leader changed, either of which can
   * lose data.
   */
  long brokerChanges() {
    return brokerChanges.get();
  }

  TopicPartition partition(int partition) {
    return new TopicPartition(name, partition);
  }

  Map<Integer, Long> offsets(Collection<Integer> partitions, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    return list(partitions, partition -> which, ListOffsetsResultInfo::offset);
  }

  /**
   * By partition, the first offset inside the replay window, or -1. The window ends at the newest
   * record if that seems older than now, since the brokers' clocks may be behind this one.
   */
  Map<Integer, Long> windowStarts(Collection<Integer> partitions)
      throws ExecutionException, InterruptedException {
    Map<Integer, Long> newest = newestTimes(partitions);
    long now = System.currentTimeMillis();
    long replay = settings.log().replay().toMillis();
    return list(
        partitions,
        partition ->
            OffsetSpec.forTimestamp(
                Math.max(0, Math.min(now, newest.getOrDefault(partition, now)) - replay)),
        ListOffsetsResultInfo::offset);
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private Map<Integer, Long> newestTimes(Collection<Integer> partitions)
      throws ExecutionException, InterruptedException {
    try {
      return list(
          partitions, partition -> OffsetSpec.maxTimestamp(), ListOffsetsResultInfo::timestamp);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnsupportedVersionException) {
        return Map.of(); // Kafka 2.8.
      }
      throw e;
    }
  }

  private Map<Integer, Long> list(
      Collection<Integer> partitions,
      Function<Integer, OffsetSpec> spec,
      Function<ListOffsetsResultInfo, Long> field)
      throws ExecutionException, InterruptedException {
    if (partitions.isEmpty()) {
      return Map.of();
    }
    Map<TopicPartition, OffsetSpec> requested = new HashMap<>();
    partitions.forEach(partition -> requested.put(partition(partition), spec.apply(partition)));
    return admin.listOffsets(requested).all().get().entrySet().stream()
        .collect(
            toMap(found -> found.getKey().partition(), found -> field.apply(found.getValue())));
  }

  private void read() throws ExecutionException, InterruptedException {
    TopicDescription topic = ensure();
    TopicCheck.requireUsable(topic);
    int partitions = settings.log().partitions();
    if (topic.partitions().size() < partitions) {
      // A broker created the topic on first use, with its own defaults.
      admin.createPartitions(Map.of(name, NewPartitions.increaseTo(partitions))).all().get();
      TopicConfigs.set(admin, name, TopicConfigs.RETENTION, settings.log().replay().toMillis());
      TopicConfigs.set(admin, name, "max.message.bytes", settings.wantedRecordBytes());
    }
    var config = TopicConfigs.read(admin, name);
    long epoch = topic.topicId().getLeastSignificantBits() + config.epochOffset();
    boolean compressed =
        config.compressed()
            || !settings
                .kafka()
                .properties()
                .getOrDefault("compression.type", "none")
                .equals("none");
    boolean writable =
        topic.partitions().stream().allMatch(one -> takesWrites(one, config.minInSync()));
    status = new Status(epoch, writable, compressed, config.maxRecordBytes());
    leaders =
        topic.partitions().stream()
            .map(one -> one.leader() == null ? -1 : one.leader().id())
            .toList();
    if (disconnects.anySinceLastCall()) {
      brokerChanges.incrementAndGet();
    }
  }

  private TopicDescription ensure() throws ExecutionException, InterruptedException {
    return KafkaTopics.ensure(
        admin, name, settings.log().partitions(), TopicConfigs.forNew(settings));
  }

  private void lengthenRetention() throws ExecutionException, InterruptedException {
    Duration replay = settings.log().replay();
    if (TopicConfigs.read(admin, name).keepsLessThan(replay)) {
      try {
        TopicConfigs.set(admin, name, TopicConfigs.RETENTION, replay.toMillis());
      } catch (ExecutionException e) {
        LOG.warn(
            "The topic {} keeps records for less than push.replay. Raise its retention.ms ({})",
            name,
            Failures.describe(e));
      }
    }
  }

  /**
   * Kafka reports the rights on a topic only once it exists. A topic with another partition count
   * is kept, because a process that started at the same moment created it.
   */
  private void deleteIfUnusable() throws ExecutionException, InterruptedException {
    try {
      KafkaTopics.find(admin, name).ifPresent(TopicCheck::requireUsable);
    } catch (SetupException unusable) {
      try {
        admin.deleteTopics(List.of(name)).all().get();
      } catch (ExecutionException e) {
        LOG.warn("The new topic {} could not be deleted again: {}", name, Failures.describe(e));
      }
    }
  }
}
