package io.belfry.push.inlet.kafka;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.kafka.KafkaTopics;
import io.belfry.push.support.Failures;
import io.belfry.push.support.SetupException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Finds out whether Kafka allows all that an inlet will do, and changes nothing. */
public final class KafkaInletCheck {
  private KafkaInletCheck() {}

  /**
   * Returns a summary for the operator.
   *
   * @throws SetupException naming what is missing
   */
  public static String run(KafkaSettings kafka, KafkaSource.Settings settings)
      throws ExecutionException, InterruptedException {
    try (Admin admin = kafka.admin()) {
      boolean exists = checkTopic(admin, settings);
      checkRejectedTopic(admin, settings.rejectedTopic());
      String whole =
          settings.existingEvents() && settings.data() == null
              ? "; without `data`, users get whole records"
              : "";
      return "%s at %s, for the group %s%s"
          .formatted(
              exists ? "readable" : "will be created", kafka.bootstrap(), settings.group(), whole);
    }
  }

  static Optional<String> explain(Throwable failure, KafkaSource.Settings settings) {
    Throwable cause = Failures.rootCause(failure);
    if (cause instanceof SetupException) {
      // It has no cause, so its message quotes no library.
      return Optional.ofNullable(cause.getMessage());
    } else if (cause instanceof GroupAuthorizationException) {
      return Optional.of("it lacks the right READ on the group " + settings.group());
    } else if (cause instanceof TopicAuthorizationException) {
      return Optional.of("it lacks the right READ on the topic " + settings.topic());
    } else if (cause instanceof AuthenticationException) {
      return Optional.of("Kafka refuses its credentials");
    } else if (cause instanceof TimeoutException) {
      return Optional.of("Kafka does not answer");
    }
    return Optional.empty();
  }

  static void requireId(TopicDescription topic) {
    if (Uuid.ZERO_UUID.equals(topic.topicId())) {
      throw new SetupException(
          "Kafka gives the topic no id, so nobody could tell when it is replaced; use Kafka 2.8 or later");
    }
  }

  private static boolean checkTopic(Admin admin, KafkaSource.Settings settings)
      throws ExecutionException, InterruptedException {
    try {
      Optional<TopicDescription> topic = KafkaTopics.find(admin, settings.topic());
      if (topic.isPresent()) {
        requireId(topic.get());
      } else if (settings.existingEvents()) {
        throw new SetupException("the topic does not exist; create it, or correct its name");
      } else {
        KafkaTopics.checkCreatable(
            admin, settings.topic(), KafkaSource.NEW_TOPIC_PARTITIONS, Map.of());
      }
      tryCommitting(admin, settings);
      return topic.isPresent();
    } catch (ExecutionException e) {
      Optional<String> reason = explain(e, settings);
      if (reason.isEmpty() || e.getCause() instanceof TimeoutException) {
        throw e;
      }
      throw new SetupException(reason.get());
    }
  }

  /**
   * Kafka checks READ on the group and on the topic before it finds that no such partition exists.
   */
  private static void tryCommitting(Admin admin, KafkaSource.Settings settings)
      throws ExecutionException, InterruptedException {
    var nowhere = new TopicPartition(settings.topic(), Integer.MAX_VALUE);
    try {
      admin
          .alterConsumerGroupOffsets(settings.group(), Map.of(nowhere, new OffsetAndMetadata(0)))
          .partitionResult(nowhere)
          .get();
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
    }
  }

  private static void checkRejectedTopic(Admin admin, String name)
      throws ExecutionException, InterruptedException {
    Optional<TopicDescription> topic = KafkaTopics.find(admin, name);
    if (topic.isPresent()) {
      KafkaTopics.requireRights(topic.get(), AclOperation.WRITE);
    } else {
      KafkaTopics.checkCreatable(admin, name, 1, RejectedTopic.CONFIGS);
    }
  }
}
