package io.belfry.push.log.kafka;

import io.belfry.push.kafka.KafkaTopics;
import io.belfry.push.support.SetupException;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Decides whether a Kafka can hold the log, and changes nothing. */
public final class TopicCheck {
  private TopicCheck() {}

  /**
   * Blocks, and returns the topic if it exists.
   *
   * @throws SetupException if it cannot be this log, or cannot be created
   */
  public static Optional<TopicDescription> run(Admin admin, TopicSettings settings)
      throws ExecutionException, InterruptedException {
    Optional<TopicDescription> found = KafkaTopics.find(admin, settings.name());
    if (found.isPresent()) {
      checkExisting(admin, settings, found.get());
    } else {
      requireIds(admin);
      KafkaTopics.checkCreatable(
          admin, settings.name(), settings.log().partitions(), TopicConfigs.forNew(settings));
    }
    return found;
  }

  /** What a running process needs of the topic. */
  static void requireUsable(TopicDescription topic) {
    requireId(topic.topicId());
    KafkaTopics.requireRights(
        topic, AclOperation.READ, AclOperation.WRITE, AclOperation.DESCRIBE_CONFIGS);
  }

  private static void checkExisting(Admin admin, TopicSettings settings, TopicDescription topic)
      throws ExecutionException, InterruptedException {
    requireUsable(topic);
    int partitions = topic.partitions().size();
    if (partitions != settings.log().partitions()) {
      throw new SetupException(
          "push.partitions is %d here, which needs %d in the Kafka topic %s, but it has %d. Use the same number everywhere; to change it, stop every gateway and dispatcher and delete the topic."
              .formatted(
                  settings.log().userPartitions(),
                  settings.log().partitions(),
                  topic.name(),
                  partitions));
    }
    var config = TopicConfigs.read(admin, topic.name());
    if (config.compacted()) {
      throw new SetupException(
          "The Kafka topic %s is compacted. Set its cleanup.policy to delete."
              .formatted(topic.name()));
    }
    if (config.maxRecordBytes() < settings.neededRecordBytes()) {
      throw new SetupException(
          "The Kafka topic %s takes records of %d bytes, but limits.message needs %d. Raise the topic's max.message.bytes, or lower limits.message."
              .formatted(topic.name(), config.maxRecordBytes(), settings.neededRecordBytes()));
    }
  }

  /** A client cannot ask for Kafka's version, so this looks at the existing topics. */
  private static void requireIds(Admin admin) throws ExecutionException, InterruptedException {
    Collection<TopicListing> others =
        admin.listTopics(new ListTopicsOptions().listInternal(true)).listings().get();
    if (!others.isEmpty()) {
      requireId(others.iterator().next().topicId());
      return;
    }
    try {
      // The earliest request that came after ids, in Kafka 3.0, and needs no topic and no right.
      admin.listTransactions().all().get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnsupportedVersionException) {
        throw new SetupException(
            "This Kafka is older than 3.0. Use 2.8 or later, and on 2.8 create the topic yourself.");
      }
    }
  }

  private static void requireId(Uuid id) {
    if (id == null || id.equals(Uuid.ZERO_UUID)) {
      throw new SetupException(
          "This Kafka gives topics no ids, so a topic that was recreated could not be told from the old"
              + " one. Use Kafka 2.8 or later, with an inter.broker.protocol.version to match.");
    }
  }
}
