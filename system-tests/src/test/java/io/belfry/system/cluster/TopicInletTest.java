package io.belfry.system.cluster;

import static io.belfry.system.cluster.InletSteps.awaitAlert;
import static io.belfry.system.cluster.InletSteps.connect;
import static io.belfry.system.cluster.Steps.assertRefused;
import static io.belfry.system.cluster.Steps.eventually;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.KafkaBroker;
import io.belfry.testkit.RawClient;
import io.belfry.testkit.RedisServer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Inlets from Kafka topics. Most tests share one process, in which each has a topic of its own. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Order(4)
class TopicInletTest {
  private static final List<String> TOPICS = List.of("history", "recreated", "bad", "large");

  @TempDir static Path folder;

  private static KafkaBroker kafka;
  private static RedisServer redis;
  private static Admin admin;
  private static Belfry hub;

  @BeforeAll
  static void start() throws Exception {
    kafka = new KafkaBroker(folder);
    redis = new RedisServer(folder);
    admin = Admin.create(Map.of("bootstrap.servers", kafka.bootstrap()));
    for (String topic : TOPICS) {
      create(topic, Map.of());
    }
    create("belfry.log.rejected", Map.of("max.message.bytes", "100"));
    long now = System.currentTimeMillis();
    produce("history", now + Duration.ofMinutes(30).toMillis(), events("ann", 0, 1));
    produce("history", now - Duration.ofDays(1).toMillis(), events("ann", 1, 50));
    hub =
        new Belfry(folder, "hub")
            .program(Belfry.jar("-Xmx192m"))
            .set("redis.url", redis.url())
            .set("kafka.bootstrap", kafka.bootstrap())
            .set("push.partitions", 2)
            .set("push.alert-after", "1s")
            .set("limits.message", "2MB")
            .set(
                "inlets",
                TOPICS.stream()
                    .map(topic -> Map.of("type", "kafka", "topic", topic, "user", "/to"))
                    .toList())
            .start();
  }

  @AfterAll
  static void stop() {
    hub.close();
    admin.close(Duration.ZERO);
    redis.close();
    kafka.close();
  }

  @Test
  @Order(1)
  void aRecordFromTheFuturePushesNoHistoryAndEqualEventsHaveDifferentIds() throws Exception {
    try (RawClient ann = connect(hub, "ann")) {
      produce("history", Collections.nCopies(2, event("ann", 50)));

      List<JsonNode> messages = ann.messages(2);
      assertThat(numbers(messages)).containsExactly(50, 50);
      assertThat(messages).map(one -> one.path("id").asString("")).doesNotHaveDuplicates();
      assertThat(hub.get("/metrics").body())
          .doesNotContainPattern("inlet_accepted_total.*history.* 5\\d");
    }
  }

  @Test
  @Order(2)
  void aTopicThatIsRecreatedAndRefilledDuringAPauseSkipsNothing() throws Exception {
    try (RawClient bob = connect(hub, "bob")) {
      produce("recreated", events("bob", 0, 10));
      bob.messages(10);
      hub.process().signal("STOP");
      admin.deleteTopics(List.of("recreated")).all().get();
      eventually().ignoreExceptions().untilAsserted(() -> create("recreated", Map.of()));
      produce("recreated", events("bob", 100, 130));
      hub.process().signal("CONT");

      List<JsonNode> messages = new ArrayList<>(bob.messages(1));
      assertThat(numbers(messages)).startsWith(100);
      messages.addAll(bob.messages(30 - messages.size()));
      assertThat(numbers(messages)).isEqualTo(IntStream.range(100, 130).boxed().toList());
      awaitAlert(hub, "deleted and made again");
    }
  }

  @Test
  @Order(3)
  void anUnwritableRejectedTopicRepeatsNothingAndIsReportedInOwnWords() throws Exception {
    try (RawClient carol = connect(hub, "carol")) {
      produce("bad", List.of(event("carol", 1), "{\"private\":\"4111\"}"));
      awaitAlert(hub, "topic bad");
      produce("bad", events("carol", 2, 3));

      assertThat(numbers(carol.messages(2))).containsExactly(1, 2);
      assertThat(InletSteps.publicRecord(hub))
          .contains("cannot write to the topic belfry.log.rejected")
          .doesNotContain("larger than", "private");
      assertThat(hub.process().output()).contains("topic bad partition 0 offset 1");
    }
  }

  @Test
  @Order(4)
  void aRefusedStartLeavesNoTopicBehind() throws Exception {
    try (Belfry stranger = new Belfry(folder, "stranger").zookeeper(hub.zookeeper())) {
      stranger
          .set("redis.url", redis.url())
          .set("kafka.bootstrap", kafka.bootstrap())
          .set("kafka.topic", "other.log")
          .set("inlets", List.of(Map.of("type", "kafka", "topic", "other.inbox")))
          .roles("gateway,dispatcher");

      assertRefused(stranger.launch().process(), "on the same ZooKeeper uses");
      assertThat(admin.listTopics().names().get()).noneMatch(name -> name.startsWith("other."));
    }
  }

  @Test
  @Order(5)
  void checkNamesEachRightThatIsMissingAndCreatesNothing() throws Exception {
    create("locked", Map.of());
    create("locked.rejected", Map.of());
    deny(ResourceType.TOPIC, "locked", AclOperation.READ);
    deny(ResourceType.TOPIC, "locked.rejected", AclOperation.WRITE);
    deny(ResourceType.GROUP, "locked.group", AclOperation.READ);
    List<Map<String, String>> inlets =
        List.of(
            inlet("locked", Map.of()),
            inlet("history", Map.of("group", "locked.group")),
            inlet("bad", Map.of("rejected-topic", "locked.rejected")),
            inlet("absent", Map.of("user", "key")),
            inlet("new", Map.of("rejected-topic", "new.rejected")));

    assertRefused(
        new Belfry(folder, "checked").set("inlets", inlets).cli("check"),
        "topic locked: it lacks the right READ on the topic locked",
        "topic history: it lacks the right READ on the group locked.group",
        "topic bad: The Kafka user lacks WRITE on the topic locked.rejected",
        "topic absent: the topic does not exist",
        "topic new: will be created");
    assertThat(admin.listTopics().names().get()).noneMatch(name -> name.startsWith("new"));
  }

  @Test
  @Order(6)
  void aBacklogOfLargeCompressedRecordsFitsASmallHeap() throws Exception {
    try (RawClient dave = connect(hub, "dave")) {
      String large = "{\"to\":\"nobody\",\"text\":\"" + "x".repeat(900_000) + "\"}";
      hub.process().signal("STOP");
      produce("large", Collections.nCopies(230, large));
      produce("large", events("dave", 1, 2));
      hub.process().signal("CONT");

      hub.process()
          .awaitWhileAlive(
              "the last record", () -> String.valueOf(dave.nextText()).contains("\"n\":1"));
      assertThat(hub.process().alive()).isTrue();
    }
  }

  @Test
  @Order(7)
  void aRedisLogTakesPartsOfEventsFromAKafkaOfTheInletsOwn() throws Exception {
    hub.close();
    create("orders", Map.of());
    try (Belfry belfry = withOwnKafka("orders").set("redis.url", redis.url()).start();
        RawClient erin = connect(belfry, "erin")) {
      produce("orders", List.of("{\"to\":\"erin\",\"card\":4111}", event("erin", 7)));

      assertThat(erin.data(1)).containsExactly("7");
      assertThat(redis.command("KEYS", "belfry:v1:log:*")).isNotEmpty();
    }
  }

  @Test
  @Order(8)
  void aSingleProcessFollowsABrokerThatComesBackWithOlderData() throws Exception {
    create("rolled", Map.of());
    Path segment = kafka.data().resolve("rolled-0/00000000000000000000.log");
    try (Belfry belfry = withOwnKafka("rolled").start()) {
      try (RawClient fay = connect(belfry, "fay")) {
        produce("rolled", events("fay", 0, 5));
        long durable = Files.size(segment);
        produce("rolled", events("fay", 5, 10));
        fay.messages(10);
        // Records are delivered before they are committed, and may be repeated until then.
        eventually().until(() -> committed("rolled") == 10);
        belfry.process().signal("STOP");
        kafka.close();
        try (FileChannel file = FileChannel.open(segment, WRITE)) {
          file.truncate(durable);
        }
        kafka.restart();
        produce("rolled", events("fay", 100, 120));
        belfry.process().signal("CONT");

        awaitAlert(belfry, "went back to older data");
        eventually()
            .until(() -> belfry.get("/metrics").body().contains("{inlet=\"topic rolled\"} 30.0"));
      }
    }
  }

  private static Belfry withOwnKafka(String topic) {
    var keys = Map.of("rejected-topic", topic + ".rejected", "user", "/to", "data", "/n");
    return new Belfry(folder, topic).set("inlets", List.of(inlet(topic, keys)));
  }

  private static Map<String, String> inlet(String topic, Map<String, String> otherKeys) {
    Map<String, String> inlet = new HashMap<>(otherKeys);
    inlet.putAll(Map.of("type", "kafka", "bootstrap", kafka.bootstrap(), "topic", topic));
    return inlet;
  }

  private static void create(String topic, Map<String, String> configs) throws Exception {
    admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(configs))).all().get();
  }

  private static long committed(String topic) throws Exception {
    var offsets = admin.listConsumerGroupOffsets("belfry.log.inlet." + topic);
    return offsets.partitionsToOffsetAndMetadata().get().get(new TopicPartition(topic, 0)).offset();
  }

  private static void deny(ResourceType type, String name, AclOperation operation)
      throws Exception {
    var resource = new ResourcePattern(type, name, PatternType.LITERAL);
    var allowed = new AccessControlEntry("User:*", "*", AclOperation.ALL, AclPermissionType.ALLOW);
    var denied = new AccessControlEntry("User:*", "*", operation, AclPermissionType.DENY);
    admin
        .createAcls(List.of(new AclBinding(resource, allowed), new AclBinding(resource, denied)))
        .all()
        .get();
  }

  private static void produce(String topic, List<String> values) throws Exception {
    produce(topic, System.currentTimeMillis(), values);
  }

  private static void produce(String topic, long timestamp, List<String> values) throws Exception {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", kafka.bootstrap(), "compression.type", "zstd");
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      List<Future<?>> sent = new ArrayList<>();
      for (String value : values) {
        sent.add(producer.send(new ProducerRecord<>(topic, 0, timestamp, "key", value)));
      }
      for (Future<?> one : sent) {
        one.get();
      }
    }
  }

  private static List<String> events(String user, int from, int to) {
    return IntStream.range(from, to).mapToObj(number -> event(user, number)).toList();
  }

  private static String event(String user, int number) {
    return "{\"to\":\"%s\",\"n\":%d}".formatted(user, number);
  }

  private static List<Integer> numbers(List<JsonNode> messages) {
    return messages.stream().map(message -> message.at("/data/n").asInt()).toList();
  }
}
