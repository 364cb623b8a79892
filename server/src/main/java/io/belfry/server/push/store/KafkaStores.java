package io.belfry.server.push.store;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.log.kafka.KafkaLog;
import io.belfry.push.log.kafka.TopicCheck;
import io.belfry.push.log.kafka.TopicSettings;
import io.belfry.push.message.MessageLimits;
import io.belfry.push.support.Failures;
import io.belfry.server.config.KeyLocations;
import io.belfry.server.push.config.PushConfig;
import io.belfry.server.support.CheckReport;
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
  static KafkaLog connect(PushConfig config, KeyLocations locations, MeterRegistry meters)
      throws InterruptedException {
    KafkaSettings kafka = config.stores().kafka().orElseThrow();
    return withRetries(config, locations, () -> KafkaLog.connect(kafka, topic(config), meters));
  }

  /** Creates the topic if it is missing. */
  static void start(KafkaLog log, PushConfig config, KeyLocations locations)
      throws InterruptedException {
    withRetries(config, locations, log::start);
  }

  static void check(CheckReport report, KafkaSettings kafka, PushConfig config) {
    report.attempt(
        "Kafka",
        () -> {
          try (Admin admin = kafka.admin()) {
            int brokers = admin.describeCluster().nodes().get().size();
            String topicState =
                TopicCheck.run(admin, topic(config))
                    .map(topic -> topic.partitions().get(0).replicas().size())
                    .map("fits, with %d replica(s)"::formatted)
                    .orElse("will be created; the rights on it can be checked only then");
            return "%d broker(s) at %s; the topic %s %s"
                .formatted(brokers, kafka.bootstrap(), config.stores().kafkaTopic(), topicState);
          } catch (ExecutionException | KafkaException e) {
            throw new UserException(unusable(kafka, e));
          }
        });
  }

  private static TopicSettings topic(PushConfig config) {
    MessageLimits limits = config.messageLimits();
    long namesBytes = (long) limits.recipients() * (Short.BYTES + limits.nameBytes());
    return TopicSettings.of(
        config.stores().kafkaTopic(), config.stores().log(), limits.messageBytes(), namesBytes);
  }

  private static <T> T withRetries(PushConfig config, KeyLocations locations, Step<T> step)
      throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        return step.run();
      } catch (ExecutionException | KafkaException e) {
        if (attempt == ATTEMPTS || !(e.getCause() instanceof RetriableException)) {
          throw locations.error(
              "kafka.bootstrap", unusable(config.stores().kafka().orElseThrow(), e));
        }
      }
    }
  }

  private static String unusable(KafkaSettings kafka, Exception e) {
    return "cannot use %s (%s). Start it, or correct kafka.bootstrap and kafka.properties."
        .formatted(kafka, Failures.describe(e));
  }
}
