package io.belfry.server.push.store;

import io.belfry.push.inlet.InletSource;
import io.belfry.push.inlet.kafka.KafkaSource;
import io.belfry.push.log.MessageLog;
import io.belfry.push.log.kafka.KafkaLog;
import io.belfry.push.log.memory.MemoryLog;
import io.belfry.server.config.KeyLocations;
import io.belfry.server.push.config.InletConfig;
import io.belfry.server.push.config.PushConfig;
import io.belfry.server.push.config.StoreConfig;
import io.belfry.server.push.config.StoreConfig.LogStore;
import io.belfry.server.role.ServiceContext;
import io.belfry.server.support.CheckReport;
import io.belfry.server.support.Closer;
import io.micrometer.core.instrument.Gauge;
import java.time.InstantSource;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Opens the log that the configuration asks for, and Redis if there is one. */
public final class Stores {
  public final Optional<RedisStores> redis;
  public final MessageLog log;

  /** Where the log is, as alerts show it. */
  public final String logAddress;

  /** The same for every process that shares these stores. */
  public final Supplier<String> identity;

  private final PushConfig config;
  private final ServiceContext context;

  public Stores(PushConfig config, ServiceContext context, Closer closer)
      throws InterruptedException {
    this.config = config;
    this.context = context;
    StoreConfig stores = config.stores();
    KeyLocations locations = context.node().locations();
    redis = stores.redis().map(settings -> new RedisStores(settings, stores, locations, closer));
    if (stores.logStore() == LogStore.MEMORY) {
      log = new MemoryLog(1, InstantSource.system()); // One process gains nothing from partitions.
      logAddress = "memory";
      String unique = "its own in-memory log (" + UUID.randomUUID() + ")";
      identity = () -> unique;
    } else if (stores.logStore() == LogStore.REDIS) {
      log = redis.orElseThrow().log(context.meters());
      logAddress = redis.orElseThrow().address();
      identity = redis.orElseThrow()::identity;
    } else {
      KafkaLog kafka = closer.register(KafkaStores.connect(config, locations, context.meters()));
      log = kafka;
      logAddress = stores.kafka().orElseThrow().toString();
      String topic =
          "the topic %s of Kafka cluster %s".formatted(stores.kafkaTopic(), kafka.clusterId());
      identity = () -> topic + " with " + redis.orElseThrow().identity();
    }
    Gauge.builder("belfry.log.reachable", () -> log.reachable() ? 1 : 0).register(context.meters());
  }

  /** Tries each store and inlet for {@code belfry check}. */
  public static void check(PushConfig config, CheckReport report) {
    StoreConfig stores = config.stores();
    stores.redis().ifPresent(redis -> RedisStores.check(report, redis, stores));
    stores.kafka().ifPresent(kafka -> KafkaStores.check(report, kafka, config));
    config.inlets().forEach(inlet -> InletChecks.check(report, inlet, stores));
  }

  /** Creates what the log needs. Call it when nothing can refuse this process any more. */
  public void start() throws InterruptedException {
    if (config.stores().logStore() == LogStore.KAFKA) {
      KafkaStores.start((KafkaLog) log, config, context.node().locations());
    }
  }

  public InletSource source(InletConfig inlet, int maxEntryBytes) {
    return inlet instanceof InletConfig.KafkaTopic topic
        ? new KafkaSource(topic.kafka().orElseThrow(), topic.settings(), context.zookeeper())
        : redis.orElseThrow().source((InletConfig.RedisList) inlet, maxEntryBytes);
  }
}
