package io.belfry.push.log.kafka;

import static io.belfry.push.kafka.SharedKafka.BROKER;
import static io.belfry.push.kafka.SharedKafka.SETTINGS;
import static io.belfry.push.support.Patience.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.kafka.KafkaTopics;
import io.belfry.push.kafka.SharedKafka;
import io.belfry.push.log.LogContract;
import io.belfry.push.log.LogSettings;
import io.belfry.push.log.MessageLog;
import io.belfry.push.log.MessageLog.End;
import io.belfry.push.log.Recorder;
import io.belfry.push.log.TailState;
import io.belfry.push.support.SetupException;
import io.belfry.testkit.KafkaBroker;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

class KafkaLogTest extends LogContract {
  private final String topic = SharedKafka.newTopic();
  private final Admin admin = keep(SETTINGS.admin());

  @Override
  protected MessageLog open(LogSettings settings) throws Exception {
    return open(SETTINGS, settings);
  }

  private MessageLog open(KafkaSettings kafka, LogSettings settings) throws Exception {
    return keep(new KafkaLog(topic(kafka, settings), new SimpleMeterRegistry())).start();
  }

  private TopicSettings topic(KafkaSettings kafka, LogSettings settings) {
    return TopicSettings.of(kafka, topic, settings, 4 << 20, 0);
  }

  /** Kafka deletes whole segments later, so a tail only has to leave the older records out. */
  @Test
  @Override
  protected void recordsLeaveTheWindowWithTimeButKeepTheirOffsets() throws Exception {
    MessageLog log = open(new LogSettings(2, Duration.ofMinutes(2), 1));
    TopicConfigs.set(admin, topic, TopicConfigs.RETENTION, -1);
    set("message.timestamp.type", "CreateTime");
    // As if the brokers' clocks were an hour behind this one.
    long then = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
    try (var producer = SETTINGS.producer()) {
      for (int minutesAgo : new int[] {9, 8, 7, 1, 0}) {
        long at = then - Duration.ofMinutes(minutesAgo).toMillis();
        byte[] text = Integer.toString(minutesAgo).getBytes(UTF_8);
        producer.send(new ProducerRecord<>(topic, 0, at, null, text)).get();
      }
    }
    Recorder reader = Recorder.on(log, 0);

    assertThat(reader.records()).as("the window, and one before it").containsExactly("7", "1", "0");
    assertThat(reader.starts()).containsExactly(new End(log.end(0).join().epoch(), 2));
  }

  private void set(String key, String value) throws Exception {
    var change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all().get();
    eventually()
        .until(() -> TopicConfigs.read(admin, topic).config().get(key).value().equals(value));
  }

  @Test
  void theEpochIsThatOfReleasedCursorsWhateverToolsDoToTheTopicsSettings() throws Exception {
    open(USUAL);
    long id = KafkaTopics.find(admin, topic).orElseThrow().topicId().getLeastSignificantBits();

    set("delete.retention.ms", "1000");
    assertThat(open(USUAL).end(0).join().epoch()).isEqualTo(id + 86_400_000);
    // What 0.1.0 left there after a rollback.
    set("delete.retention.ms", "1798761600000");
    assertThat(open(USUAL).end(0).join().epoch()).isEqualTo(id + 1_798_761_600_000L);
  }

  @Test
  void aRecordWithAWrongChecksumOrNoValueCostsOneGap() throws Exception {
    MessageLog log = open(USUAL);
    for (String text : List.of("a", "damaged", "b")) {
      append(log, 0, text).join();
    }
    try (var producer = SETTINGS.producer()) {
      producer.send(new ProducerRecord<>(topic, 1, null, null)).get();
    }
    var segment = BROKER.data().resolve(topic + "-0/00000000000000000000.log");
    try (var file = new RandomAccessFile(segment.toFile(), "rw")) {
      file.seek(Files.readString(segment, ISO_8859_1).indexOf("damaged"));
      file.write('D');
    }

    Recorder reader = Recorder.on(log, 0);
    assertThat(reader.records()).containsExactly("a", "b");
    assertThat(reader.starts()).extracting(End::offset).containsExactly(0L, 2L);
    assertThat(Recorder.on(log, 1).starts()).extracting(End::offset).containsExactly(0L, 1L);
  }

  @Test
  void aRecordThatTheTopicIsTooSmallForFailsAlone() throws Exception {
    MessageLog log = open(USUAL);
    var before = append(log, 0, "a");
    var huge = append(log, 0, "x".repeat(5 << 20));
    append(log, 0, "b").join();

    before.join();
    assertThatThrownBy(huge::join).hasMessageContaining("max.message.bytes");
  }

  @Test
  void keepsRecordsForTheLongestWindowThatAnyProcessAskedFor() throws Exception {
    open(USUAL);
    open(new LogSettings(2, Duration.ofHours(1), 1));
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);

    eventually()
        .untilAsserted(
            () -> {
              Config config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
              assertThat(config.get("retention.ms").value()).isEqualTo("3600000");
              assertThat(config.get("message.timestamp.type").value()).isEqualTo("LogAppendTime");
            });
  }

  @Test
  void refusesATopicWithAnotherNumberOfPartitions() throws Exception {
    open(USUAL);

    assertThatThrownBy(() -> open(new LogSettings(8, Duration.ofMinutes(1), 1)))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("push.partitions is 8", "it has 3");
  }

  @Test
  void aPartitionTakesWritesWithALeaderAndAQuorumInSync() {
    List<Node> all = List.of(new Node(1, "a", 1), new Node(2, "b", 1), new Node(3, "c", 1));
    List<Node> one = all.subList(0, 1);

    assertThat(
            List.of(
                new TopicPartitionInfo(0, all.get(0), all, all.subList(0, 2)),
                new TopicPartitionInfo(0, all.get(0), one, one),
                new TopicPartitionInfo(0, all.get(0), all, one),
                new TopicPartitionInfo(0, null, one, one)))
        .extracting(partition -> LogTopic.takesWrites(partition, 2))
        .containsExactly(true, true, false, false);
  }

  @Test
  void aDeletedTopicComesBackAsANewEpoch() throws Exception {
    MessageLog log = open(USUAL);
    Recorder reader = Recorder.on(log, 0);
    append(log, 0, "old").join();
    reader.awaitRecord("old");

    admin.deleteTopics(List.of(topic)).all().get();
    reader.awaitStarts(2);
    appendOnceBack(log, 0, "new");

    assertThat(reader.awaitRecord("new").sinceStart()).containsExactly("new");
    assertThat(reader.lastStart().epoch()).isNotEqualTo(reader.starts().get(0).epoch());
    assertThat(log.end(0).join()).isEqualTo(new End(reader.lastStart().epoch(), 1));
  }

  @Test
  void aReaderThatWasTrimmedPastStartsAgainInTheSameEpoch() throws Exception {
    MessageLog writer = open(USUAL);
    var logTopic = keep(new LogTopic(topic(SETTINGS, USUAL)));
    logTopic.refresh();
    var reader = new TopicReader(logTopic, new RollbackGuard(logTopic));
    var recorder = new Recorder();
    var open = Map.of(0, new TailState(0, recorder, new SimpleMeterRegistry().counter("read")));
    reader.advance(open);
    reader.close();

    append(writer, 0, "a", "b", "c").join();
    admin
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
        .all()
        .get();
    eventually()
        .pollInSameThread()
        .untilAsserted(
            () -> {
              reader.advance(open);
              assertThat(recorder.records()).containsExactly("c");
            });
    reader.close();

    assertThat(recorder.starts())
        .containsExactly(new End(logTopic.epoch(), 0), new End(logTopic.epoch(), 2));
  }

  /** Only a reader knows of the loss in partition 0, and only a writer of that in partition 1. */
  @Test
  void aBrokerThatLostItsLatestWritesGivesAGapAfterTheLoss() throws Exception {
    MessageLog log = open(USUAL);
    Recorder reader = Recorder.on(log, 0);
    MessageLog gone = open(USUAL);
    Map<Path, byte[]> older = new HashMap<>();
    for (int partition = 0; partition < 2; partition++) {
      append(gone, partition, "kept").join();
      Path segment = BROKER.data().resolve(topic + "-" + partition + "/00000000000000000000.log");
      older.put(segment, Files.readAllBytes(segment));
    }
    append(gone, 0, "lost", "lost too").join();
    gone.close();
    append(log, 1, "never read").join();
    reader.awaitRecord("lost too");

    BROKER.close();
    assertThatThrownBy(() -> append(log, 2, "refused").join()).isNotNull();
    eventually().until(() -> !log.reachable());
    for (var segment : older.entrySet()) {
      Files.write(segment.getKey(), segment.getValue());
    }
    BROKER.restart();
    eventually().until(() -> reader.lastStart().offset() > 3);
    eventually().ignoreExceptions().until(() -> log.end(1).join().offset() > 2);
    MessageLog later = open(USUAL);
    appendOnceBack(later, 0, "new");

    assertThat(reader.awaitRecord("new").records())
        .containsExactly("kept", "lost", "lost too", "new");
    assertThat(reader.sinceStart()).containsExactly("new");
    assertThat(Recorder.on(later, 1).lastStart().offset()).as("past any cursor").isGreaterThan(2);
    assertThat(Recorder.on(later, 2).starts()).as("which lost nothing").hasSize(1);
    eventually().until(log::reachable);
  }

  @Test
  void passesSaslThroughAndKeepsThePasswordOutOfErrors() throws Exception {
    MessageLog log = open(sasl("\"" + KafkaBroker.SASL_PASSWORD + "\";"), USUAL);
    append(log, 0, "in").join();

    assertThat(Recorder.on(log, 0).records()).containsExactly("in");
    assertThatThrownBy(() -> open(sasl("\"hunter2\";"), USUAL))
        .hasMessageContaining("Authentication failed");
    assertThatThrownBy(() -> open(sasl("my hunter2;"), USUAL))
        .hasMessageContaining("sasl.jaas.config")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
    assertThat(sasl("hunter2").toString()).doesNotContain("hunter2");
  }

  private static KafkaSettings sasl(String password) {
    String module = "org.apache.kafka.common.security.plain.PlainLoginModule";
    return new KafkaSettings(
        BROKER.saslBootstrap(),
        Map.of(
            "security.protocol", "SASL_PLAINTEXT",
            "sasl.mechanism", "PLAIN",
            "sasl.jaas.config", module + " required username=\"belfry\" password=" + password));
  }
}
