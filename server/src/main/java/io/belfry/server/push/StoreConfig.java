package io.belfry.server.push;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.log.LogSettings;
import io.belfry.push.message.MessageLimits;
import io.belfry.push.redis.RedisSettings;
import io.belfry.server.config.Section;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The {@code redis} and {@code kafka} sections, and the shape of the log. */
final class StoreConfig {
  /** Deals ten gateways their share to within a tenth, and costs Redis and Kafka little. */
  private static final int DEFAULT_PARTITIONS = 64;

  final Section root;
  final Optional<RedisSettings> redis;
  final Optional<KafkaSettings> kafka;
  final String kafkaTopic;
  final LogSettings log;
  final MessageLimits messages;

  StoreConfig(Section root, MessageLimits messages) {
    this.root = root;
    this.messages = messages;
    redis = readRedis(root.section("redis"));
    kafka = readKafka(root.section("kafka"));
    kafkaTopic = root.section("kafka").optional("topic", StoreConfig::topic).orElse("belfry.log");
    Section push = root.section("push");
    log =
        new LogSettings(
            push.integer("partitions", DEFAULT_PARTITIONS, 1, 1024),
            push.positiveDuration("replay", Duration.ofMinutes(2)),
            root.section("limits").bytes("log", 256 << 20, 1 << 20, 1L << 40));
  }

  void refuseUnworkable() {
    if (kafka.isPresent() && redis.isEmpty()) {
      throw root.section("redis")
          .error("url", "is needed beside kafka, because Redis holds presence. Add it.");
    }
    Section section = root.section("kafka");
    if (kafka.isEmpty() && (section.has("topic") || section.has("properties"))) {
      throw section.missing("bootstrap");
    }
  }

  static String topic(String name) {
    if (!name.matches("[\\w.-]{1,240}")) {
      throw new IllegalArgumentException(
          "must be a Kafka topic's name: ASCII letters, digits and ._- only.");
    }
    return name;
  }

  private static Optional<RedisSettings> readRedis(Section section) {
    String sentinelPassword = section.optionalText("sentinel-password").orElse(null);
    Path authority = section.path("ca-certificate").orElse(null);
    if (authority != null && !Files.isReadable(authority)) {
      throw section.error("ca-certificate", "cannot be read. Name a PEM file.");
    }
    return section.optional("url", url -> new RedisSettings(url, sentinelPassword, authority));
  }

  /** Reads {@code bootstrap} and {@code properties}. */
  static Optional<KafkaSettings> readKafka(Section section) {
    Section given = section.section("properties");
    Map<String, String> properties = new HashMap<>();
    for (String key : given.keys()) {
      String name = key.toLowerCase(Locale.ROOT);
      if (KafkaSettings.RESERVED.contains(name)) {
        throw given.error(key, "is set by Belfry, whose promises rest on it. Remove it.");
      }
      // An empty value means something to Kafka: it turns the check of host names off, say.
      properties.put(name, given.optionalText(key).orElse(""));
    }
    List<String> brokers = section.list("bootstrap", StoreConfig::brokers);
    return brokers.isEmpty()
        ? Optional.empty()
        : Optional.of(new KafkaSettings(String.join(",", brokers), properties));
  }

  private static String brokers(String text) {
    String[] brokers = text.split("\\s*,\\s*", -1);
    if (!Arrays.stream(brokers).allMatch(broker -> broker.matches("[\\w.:\\[\\]%-]+:\\d{1,5}"))) {
      throw new IllegalArgumentException(
          "must be host:port pairs with ASCII commas, such as kafka1:9092,kafka2:9092.");
    }
    return String.join(",", brokers);
  }
}
