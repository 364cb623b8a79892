package io.belfry.server.push;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.log.kafka.KafkaLog;
import io.belfry.push.log.kafka.TopicCheck;
import io.belfry.push.log.kafka.TopicSettings;
import io.belfry.push.message.MessageLimits;
import io.belfry.server.config.Checks;
import io.belfry.server.support.UserException;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;

/** Opens and checks what a process has in Kafka. A process without Kafka never loads this class. */
final class KafkaStores {
  /** A broker that starts together with Belfry, or a busy machine, needs more than one time-out. */
  private static final int ATTEMPTS = 3;

  private interface Step<T> {
    T run() throws ExecutionException, InterruptedException;
  }

  private KafkaStores() {}

  /** Creates nothing, so that a process which is refused later leaves no topic behind. */
  static KafkaLog connect(KafkaSettings kafka, StoreConfig config, MeterRegistry meters)
      throws InterruptedException {
    return patiently(config, () -> KafkaLog.connect(kafka, topic(config), meters));
  }

  /** Creates the topic if it is missing. */
  static void start(KafkaLog log, StoreConfig config) throws InterruptedException {
    patiently(config, log::start);
  }

  static void check(Checks checks, KafkaSettings kafka, StoreConfig config) {
    checks.attempt(
        "Kafka",
        () -> {
          try (Admin admin = kafka.admin()) {
            int brokers = admin.describeCluster().nodes().get().size();
            String verdict =
                TopicCheck.run(admin, topic(config))
                    .map(topic -> topic.partitions().get(0).replicas().size())
                    .map("fits, with %d replica(s)"::formatted)
                    .orElse("will be created; the rights on it can be checked only then");
            return "%d broker(s) at %s; the topic %s %s"
                .formatted(brokers, kafka.bootstrap(), config.kafkaTopic, verdict);
          } catch (ExecutionException | KafkaException e) {
            throw new UserException(unusable(kafka, e));
          }
        });
  }

  private static TopicSettings topic(StoreConfig config) {
    MessageLimits limits = config.messages;
    long namesBytes = (long) limits.recipients() * (Short.BYTES + limits.nameBytes());
    return TopicSettings.of(config.kafkaTopic, config.log, limits.messageBytes(), namesBytes);
  }

  private static <T> T patiently(StoreConfig config, Step<T> step) throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        return step.run();
      } catch (ExecutionException | KafkaException e) {
        if (attempt == ATTEMPTS || !(e.getCause() instanceof RetriableException)) {
          throw config
              .root
              .section("kafka")
              .error("bootstrap", unusable(config.kafka.orElseThrow(), e));
        }
      }
    }
  }

  private static String unusable(KafkaSettings kafka, Exception e) {
    return "cannot use %s (%s). Start it, or correct kafka.bootstrap and kafka.properties."
        .formatted(kafka, UserException.reason(e));
  }
}
