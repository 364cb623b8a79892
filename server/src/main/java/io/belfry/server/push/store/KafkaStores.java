package io.belfry.server.push.store;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.log.kafka.KafkaLog;
import io.belfry.push.log.kafka.TopicCheck;
import io.belfry.push.log.kafka.TopicSettings;
import io.belfry.push.message.MessageLimits;
import io.belfry.push.support.Failures;
import io.belfry.server.push.config.PushConfig;
import io.belfry.server.push.config.StoreConfig;
import io.belfry.server.role.ServiceContext;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;

/** Opens and checks what a process has in Kafka. A process without Kafka never loads this class. */
final class KafkaStores {
  static final String ADVICE = " Start it, or correct kafka.bootstrap and kafka.properties.";

  /** A broker that starts together with Belfry, or a busy machine, needs more than one time-out. */
  private static final int ATTEMPTS = 3;

  private KafkaStores() {}

  /** Creates nothing, so that a process which is refused later leaves no topic behind. */
  static KafkaLog connect(PushConfig config, ServiceContext context) throws Exception {
    return withRetries(config, context, () -> new KafkaLog(topic(config), context.meters()));
  }

  static String check(KafkaSettings kafka, PushConfig config) throws Exception {
    try (Admin admin = kafka.admin()) {
      int brokers = admin.describeCluster().nodes().get().size();
      String topicState =
          TopicCheck.run(admin, topic(config))
              .map(topic -> topic.partitions().get(0).replicas().size())
              .map("fits, with %d replica(s)"::formatted)
              .orElse("will be created; the rights on it can be checked only then");
      return "%d broker(s) at %s; the topic %s %s"
          .formatted(brokers, kafka.bootstrap(), config.stores().kafkaTopic(), topicState);
    }
  }

  private static TopicSettings topic(PushConfig config) {
    StoreConfig stores = config.stores();
    MessageLimits limits = config.messageLimits();
    long namesBytes = (long) limits.recipients() * (Short.BYTES + limits.nameBytes());
    return TopicSettings.of(
        stores.kafka().orElseThrow(),
        stores.kafkaTopic(),
        stores.log(),
        limits.messageBytes(),
        namesBytes);
  }

  static <T> T withRetries(PushConfig config, ServiceContext context, Callable<T> step)
      throws Exception {
    for (int attempt = 1; ; attempt++) {
      try {
        return step.call();
      } catch (ExecutionException | KafkaException e) {
        if (attempt == ATTEMPTS || !(e.getCause() instanceof RetriableException)) {
          KafkaSettings kafka = config.stores().kafka().orElseThrow();
          String problem = "cannot use %s (%s).".formatted(kafka, Failures.describe(e));
          throw context.node().locations().error("kafka.bootstrap", problem + ADVICE);
        }
      }
    }
  }
}
