package io.belfry.system.cluster;

import static io.belfry.system.cluster.Steps.assertRefused;
import static io.belfry.system.cluster.Steps.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.bench.cluster.Cluster;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.KafkaBroker;
import io.belfry.testkit.OldKafkaBroker;
import io.belfry.testkit.RawClient;
import io.belfry.testkit.WsClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What Belfry asks of Kafka, on one broker of a cluster whose default is three replicas. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Order(4)
class KafkaStoreTest {
  private Path folder;
  private Cluster cluster;
  private KafkaBroker broker;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    cluster = new Cluster(folder, Cluster.Log.REDIS);
    broker = new KafkaBroker(folder, "default.replication.factor=3");
  }

  @AfterAll
  void stop() throws Exception {
    cluster.close();
    broker.close();
  }

  private Belfry process(String name, String roles, String topic) {
    return cluster
        .process(name, roles)
        .set("kafka.bootstrap", broker.bootstrap())
        .set("kafka.topic", topic)
        .set("limits.silence", "5m")
        .set("push.replay", "10m")
        .set("push.partitions", 1);
  }

  private static Admin admin(String bootstrap) {
    return Admin.create(Map.of("bootstrap.servers", bootstrap));
  }

  /** As an operator would, with the broker's settings. Only these rights are left on it. */
  private void createTopic(String name, AclOperation... rights) throws Exception {
    try (Admin admin = admin(broker.bootstrap())) {
      admin.createTopics(List.of(new NewTopic(name, 2, (short) 1))).all().get();
      var topic = new ResourcePattern(ResourceType.TOPIC, name, PatternType.LITERAL);
      for (AclOperation right : rights) {
        var entry = new AccessControlEntry("User:*", "*", right, AclPermissionType.ALLOW);
        admin.createAcls(List.of(new AclBinding(topic, entry))).all().get();
      }
    }
  }

  @Test
  void aTopicIsNotCreatedWithFewerReplicasThanTheBrokersDefault() throws Exception {
    Belfry belfry = process("early", "dispatcher", "early");

    assertRefused(belfry.cli("check"), "FAILED Kafka", "replication factor of 3");
    assertRefused(belfry.launch().process(), "replication factor of 3");
    try (Admin admin = admin(broker.bootstrap())) {
      assertThat(admin.listTopics().names().get()).doesNotContain("early");
    }
  }

  @Test
  void checkNamesAMissingRightAndATopicThatIsTooSmall() throws Exception {
    createTopic("unwritable", AclOperation.READ, AclOperation.DESCRIBE_CONFIGS);
    createTopic("small");
    Child right = process("a", "dispatcher", "unwritable").cli("check");
    Child size = process("b", "dispatcher", "small").set("limits.message", "1MB").cli("check");

    assertRefused(right, "FAILED Kafka", "lacks WRITE on the topic unwritable");
    assertRefused(size, "FAILED Kafka", "max.message.bytes");
  }

  @Test
  void onAnOperatorsTopicARollbackGivesAGapEvenIfItsOffsetsWereRefilledUnseen() throws Exception {
    createTopic("own", AclOperation.READ, AclOperation.WRITE, AclOperation.DESCRIBE_CONFIGS);
    try (Belfry gateway = process("gw", "gateway", "own");
        Belfry hub = process("hub", "dispatcher", "own")) {
      Cluster.start(List.of(gateway, hub));
      String token =
          gateway.post("/v1/tokens", "{\"user\":\"alice\"}").json().path("token").asString();
      try (RawClient alice = new WsClient(gateway.gatewayPort()).hello(token, null).welcomed()) {
        assertThat(Steps.send(hub, "alice", 1)).isEqualTo(202);
        Path segment = broker.data().resolve("own-0/00000000000000000000.log");
        byte[] older = Files.readAllBytes(segment);
        assertThat(Steps.send(hub, "alice", 2)).isEqualTo(202);
        assertThat(alice.data(2)).containsExactly("1", "2");

        // Only the frozen gateway remembers the second message.
        hub.process().kill();
        gateway.process().signal("STOP");
        broker.close();
        Files.write(segment, older);
        broker.restart();
        hub.start();
        eventually().until(() -> Steps.send(hub, "alice", "\"in its place\"") == 202);
        assertThat(Steps.send(hub, "alice", 3)).isEqualTo(202);
        gateway.process().signal("CONT");

        RedisStoreTest.readUntil(alice, "gap");
        assertThat(Steps.send(hub, "alice", 4)).isEqualTo(202);
        assertThat(RedisStoreTest.readUntil(alice, "4")).containsExactly("4");
      }
    }
  }

  @Test
  void aKafkaWithoutTopicIdsIsRefused() throws Exception {
    try (var old = new OldKafkaBroker(folder, cluster.zookeeper);
        Admin admin = admin(old.bootstrap());
        Belfry belfry = process("old", "dispatcher", "log")) {
      belfry.set("kafka.bootstrap", old.bootstrap());
      assertRefused(belfry.cli("check"), "FAILED Kafka", "2.8 or later");

      admin.createTopics(List.of(new NewTopic("other", 1, (short) 1))).all().get();
      assertRefused(belfry.launch().process(), "2.8 or later");
      assertThat(admin.listTopics().names().get()).containsExactly("other");
    }
  }
}
