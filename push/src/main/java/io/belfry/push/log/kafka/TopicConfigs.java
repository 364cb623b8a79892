package io.belfry.push.log.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;

/** The Kafka settings of the log's topic. A hosted service may leave any of them out. */
record TopicConfigs(Config config) {
  static final String RETENTION = "retention.ms";

  private static final Duration SHORTEST_SEGMENT = Duration.ofMinutes(10);
  private static final long DEFAULT_DELETE_RETENTION = Duration.ofDays(1).toMillis();
  private static final long EARLIEST_ROLLBACK_MARK = 1_000_000_000_000L;

  static Map<String, String> forNew(TopicSettings settings) {
    long replay = settings.log().replay().toMillis();
    return Map.of(
        RETENTION,
        Long.toString(replay),
        // Only a closed segment is ever deleted.
        "segment.ms",
        Long.toString(Math.max(replay, SHORTEST_SEGMENT.toMillis())),
        "message.timestamp.type",
        "LogAppendTime",
        "max.message.bytes",
        Integer.toString(settings.wantedRecordBytes()));
  }

  static TopicConfigs read(Admin admin, String topic)
      throws ExecutionException, InterruptedException {
    return new TopicConfigs(
        admin.describeConfigs(List.of(resource(topic))).all().get().values().iterator().next());
  }

  static void set(Admin admin, String topic, String key, long value)
      throws ExecutionException, InterruptedException {
    var change =
        new AlterConfigOp(new ConfigEntry(key, Long.toString(value)), AlterConfigOp.OpType.SET);
    admin.incrementalAlterConfigs(Map.of(resource(topic), List.of(change))).all().get();
  }

  boolean compacted() {
    return text("cleanup.policy", "delete").contains("compact");
  }

  /** Whether the brokers compress what producers did not. */
  boolean compressed() {
    return !List.of("producer", "uncompressed").contains(text("compression.type", "producer"));
  }

  long maxRecordBytes() {
    return number("max.message.bytes", Integer.MAX_VALUE);
  }

  long minInSync() {
    return number("min.insync.replicas", 1);
  }

  boolean keepsLessThan(Duration time) {
    long retention = number(RETENTION, -1);
    return retention >= 0 && retention < time.toMillis();
  }

  /**
   * The number that is added to the topic's id to give the epoch, as in the cursors of Belfry
   * 0.1.0. That release stored it in {@code delete.retention.ms}: Kafka's default, or the time of a
   * rollback. Any other value is ignored, so that an operator may change the setting.
   */
  long epochOffset() {
    long value = number("delete.retention.ms", 0);
    return value >= EARLIEST_ROLLBACK_MARK ? value : DEFAULT_DELETE_RETENTION;
  }

  private long number(String key, long absent) {
    return Long.parseLong(text(key, Long.toString(absent)));
  }

  private String text(String key, String absent) {
    ConfigEntry entry = config.get(key);
    return entry == null || entry.value() == null ? absent : entry.value();
  }

  private static ConfigResource resource(String topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }
}
