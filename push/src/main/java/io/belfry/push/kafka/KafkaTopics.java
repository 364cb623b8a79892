package io.belfry.push.kafka;

import io.belfry.push.support.Failures;
import io.belfry.push.support.SetupException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Finds and creates topics, blocking. */
public final class KafkaTopics {
  private static final int SAFE_REPLICAS = 3;
  private static final String MIN_IN_SYNC = "min.insync.replicas";
  private static final int ATTEMPTS_AFTER_CREATING = 100;
  private static final long ATTEMPT_PAUSE_MILLIS = 100;

  private KafkaTopics() {}

  /** The description includes the caller's rights. */
  public static Optional<TopicDescription> find(Admin admin, String name)
      throws ExecutionException, InterruptedException {
    var options = new DescribeTopicsOptions().includeAuthorizedOperations(true);
    try {
      return Optional.ofNullable(
          admin.describeTopics(List.of(name), options).allTopicNames().get().get(name));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return Optional.empty();
      }
      if (e.getCause() instanceof AuthorizationException) {
        throw missingRights(name, "DESCRIBE");
      }
      throw e;
    }
  }

  public static void requireRights(TopicDescription topic, AclOperation... needed) {
    Set<AclOperation> granted = topic.authorizedOperations();
    // A description needs one right at least, so an empty list means that they are not reported.
    if (granted == null || granted.isEmpty()) {
      return;
    }
    List<String> missing =
        Arrays.stream(needed)
            .filter(right -> !granted.contains(right))
            .map(AclOperation::name)
            .toList();
    if (!missing.isEmpty()) {
      throw missingRights(topic.name(), String.join(" and ", missing));
    }
  }

  /** Leaves a topic that exists as it is. */
  public static TopicDescription ensure(
      Admin admin, String name, int partitions, Map<String, String> configs)
      throws ExecutionException, InterruptedException {
    Optional<TopicDescription> found = find(admin, name);
    if (found.isPresent()) {
      return found.get();
    }
    try {
      admin.createTopics(List.of(checkCreatable(admin, name, partitions, configs))).all().get();
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
    }
    // Brokers learn of a new topic a moment after the controller has answered.
    for (int attempt = 0; attempt < ATTEMPTS_AFTER_CREATING && found.isEmpty(); attempt++) {
      Thread.sleep(ATTEMPT_PAUSE_MILLIS);
      found = find(admin, name);
    }
    return found.orElseThrow(
        () -> new UnknownTopicOrPartitionException(name + " was created, but does not appear"));
  }

  /**
   * Creates nothing, and returns the topic that {@link #ensure} would create. Hosted services limit
   * or forbid settings of segments and replicas, so those are left out where Kafka refuses them.
   *
   * @throws SetupException if Kafka refuses it even so
   */
  public static NewTopic checkCreatable(
      Admin admin, String name, int partitions, Map<String, String> configs)
      throws ExecutionException, InterruptedException {
    Map<String, String> wanted = new HashMap<>(configs);
    wanted.put("cleanup.policy", "delete");
    Map<String, String> needed = new HashMap<>(wanted);
    needed.keySet().removeIf(key -> key.startsWith("segment."));
    var plain = new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(needed);
    CreateTopicsResult defaults;
    try {
      defaults = dryRun(admin, plain);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof AuthorizationException) {
        throw new SetupException(
            "The Kafka topic %s does not exist, and the user lacks the right CREATE. Grant that, or create it with %d partition(s)."
                .formatted(name, partitions));
      }
      if (e.getCause() instanceof TopicExistsException) {
        return plain; // Another process has just created it.
      }
      if (e.getCause() instanceof RetriableException) {
        throw e;
      }
      throw new SetupException(
          "Kafka refuses to create the topic %s (%s). Remove the cause, or create it with %d partition(s)."
              .formatted(name, Failures.describe(e), partitions));
    }
    try {
      int brokers = admin.describeCluster().nodes().get().size();
      int replicas = replicas(defaults.replicationFactor(name).get(), brokers);
      ConfigEntry inSync = defaults.config(name).get().get(MIN_IN_SYNC);
      if (replicas == 1) {
        wanted.put(MIN_IN_SYNC, "1");
      } else if (replicas >= SAFE_REPLICAS && inSync != null && "1".equals(inSync.value())) {
        wanted.put(MIN_IN_SYNC, "2");
      }
      wanted.put("unclean.leader.election.enable", "false");
      var tuned = new NewTopic(name, partitions, (short) replicas).configs(wanted);
      dryRun(admin, tuned);
      return tuned;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RetriableException) {
        throw e;
      }
      return plain;
    }
  }

  /** The brokers' default, unless that is Kafka's own single replica and there is room for more. */
  static int replicas(int brokersDefault, int brokers) {
    return brokersDefault == 1 && brokers >= SAFE_REPLICAS ? SAFE_REPLICAS : brokersDefault;
  }

  private static CreateTopicsResult dryRun(Admin admin, NewTopic topic)
      throws ExecutionException, InterruptedException {
    CreateTopicsResult result =
        admin.createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(true));
    result.all().get();
    return result;
  }

  private static SetupException missingRights(String topic, String rights) {
    return new SetupException(
        "The Kafka user lacks %s on the topic %s. Grant that with kafka-acls.sh."
            .formatted(rights, topic));
  }
}
