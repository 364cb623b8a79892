package io.belfry.server.push.config;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.log.LogSettings;
import io.belfry.push.redis.RedisSettings;
import io.belfry.server.config.KeyLocations;
import io.belfry.server.config.Secret;
import io.belfry.server.config.Section;
import io.belfry.server.config.ValueParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The {@code redis} and {@code kafka} sections, and the size of the log. */
public record StoreConfig(
    Optional<Secret<String>> redisUrl,
    Optional<Secret<String>> sentinelPassword,
    Optional<Path> redisCaFile,
    Optional<KafkaSettings> kafka,
    String kafkaTopic,
    LogSettings log) {
  /** Ten gateways get equal shares to within a tenth, at little cost to Redis and Kafka. */
  private static final int DEFAULT_PARTITIONS = 64;

  static final Function<String, String> TOPIC_NAME =
      ValueParser.matching(
          "[\\w.-]{1,240}", "must be a Kafka topic's name: ASCII letters, digits and ._- only.");

  /** Where the log is kept. Presence is in Redis, unless the log is in memory. */
  public enum LogStore {
    MEMORY,
    REDIS,
    KAFKA
  }

  static StoreConfig read(Section root) {
    Section redis = root.section("redis");
    Section kafka = root.section("kafka");
    Section push = root.section("push");
    // Only to refuse a malformed URL. The result is mutable, so it is not kept.
    redis.optional("url", RedisSettings::of);
    return new StoreConfig(
        redis.optional("url", Secret::new),
        redis.optional("sentinel-password", Secret::new),
        redis.path("ca-certificate"),
        readKafka(kafka),
        kafka.optional("topic", TOPIC_NAME).orElse("belfry.log"),
        new LogSettings(
            push.integer("partitions", DEFAULT_PARTITIONS, 1, 1024),
            push.positiveDuration("replay", Duration.ofMinutes(2)),
            root.section("limits").bytes("log", 256 << 20, 1 << 20, 1L << 40)));
  }

  public LogStore logStore() {
    if (kafka.isPresent()) {
      return LogStore.KAFKA;
    }
    return redisUrl.isPresent() ? LogStore.REDIS : LogStore.MEMORY;
  }

  public Optional<RedisSettings> redis() {
    String password = sentinelPassword.map(Secret::value).orElse(null);
    return redisUrl.map(url -> new RedisSettings(url.value(), password, redisCaFile.orElse(null)));
  }

  public void requireReadableFiles(KeyLocations locations) {
    if (!redisCaFile.map(Files::isReadable).orElse(true)) {
      throw locations.error("redis.ca-certificate", "cannot be read. Name a PEM file.");
    }
  }

  void validate(Section root) {
    if (kafka.isPresent() && redisUrl.isEmpty()) {
      throw root.section("redis")
          .error("url", "is needed beside kafka, because Redis holds presence. Add it.");
    }
    Section section = root.section("kafka");
    if (kafka.isEmpty() && (section.has("topic") || section.has("properties"))) {
      throw section.missing("bootstrap");
    }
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
      // Kafka gives an empty value a meaning. For example, it turns the check of host names off.
      properties.put(name, given.optionalText(key).orElse(""));
    }
    List<String> brokers = section.list("bootstrap", StoreConfig::brokers);
    return brokers.isEmpty()
        ? Optional.empty()
        : Optional.of(new KafkaSettings(String.join(",", brokers), Map.copyOf(properties)));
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
