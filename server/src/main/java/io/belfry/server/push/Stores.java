package io.belfry.server.push;

import io.belfry.push.inlet.InletSource;
import io.belfry.push.inlet.KafkaSource;
import io.belfry.push.log.MessageLog;
import io.belfry.push.log.kafka.KafkaLog;
import io.belfry.push.log.memory.MemoryLog;
import io.belfry.server.role.ServiceContext;
import io.belfry.server.support.Closer;
import io.micrometer.core.instrument.Gauge;
import java.time.InstantSource;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.curator.framework.CuratorFramework;

/** Opens the log that the configuration asks for, and Redis if there is one. */
final class Stores {
  final Optional<RedisStores> redis;
  final MessageLog log;

  /** Where the log is, in words for on-call. */
  final String logAddress;

  /** The same for every process that shares these stores. */
  final Supplier<String> identity;

  private final StoreConfig config;

  Stores(StoreConfig config, ServiceContext context, Closer closer) throws InterruptedException {
    this.config = config;
    if (config.redis.isEmpty()) {
      redis = Optional.empty();
      log = new MemoryLog(1, InstantSource.system()); // Partitions would buy one process nothing.
      logAddress = "memory";
      String unique = "its own in-memory log (" + UUID.randomUUID() + ")";
      identity = () -> unique;
    } else {
      var shared = new RedisStores(config.redis.get(), config, closer);
      redis = Optional.of(shared);
      if (config.kafka.isEmpty()) {
        log = shared.log(context.meters());
        logAddress = shared.address();
        identity = shared::identity;
      } else {
        KafkaLog kafka =
            closer.keep(KafkaStores.connect(config.kafka.get(), config, context.meters()));
        log = kafka;
        logAddress = config.kafka.get().toString();
        String topic =
            "the topic %s of Kafka cluster %s".formatted(config.kafkaTopic, kafka.clusterId());
        identity = () -> topic + " with " + shared.identity();
      }
    }
    Gauge.builder("belfry.log.reachable", () -> log.reachable() ? 1 : 0).register(context.meters());
  }

  /** Creates what the log needs. Call it when nothing can refuse this process any more. */
  void start() throws InterruptedException {
    if (config.kafka.isPresent()) {
      KafkaStores.start((KafkaLog) log, config);
    }
  }

  InletSource source(InletConfig inlet, CuratorFramework zookeeper) {
    return inlet instanceof InletConfig.KafkaTopic topic
        ? new KafkaSource(topic.kafka().orElseThrow(), topic.settings(), zookeeper)
        : redis.orElseThrow().source((InletConfig.RedisList) inlet);
  }
}
