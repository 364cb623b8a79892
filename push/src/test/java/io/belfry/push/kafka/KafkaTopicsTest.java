package io.belfry.push.kafka;

import static io.belfry.push.kafka.SharedKafka.SETTINGS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.push.log.LogSettings;
import io.belfry.push.log.MessageLog.Entry;
import io.belfry.push.log.kafka.KafkaLog;
import io.belfry.push.log.kafka.TopicSettings;
import io.belfry.push.support.SetupException;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

class KafkaTopicsTest {
  private final String hosted = "hosted-" + SharedKafka.newTopic();

  private KafkaLog connect(int messageBytes) throws Exception {
    var log = new LogSettings(1, Duration.ofMinutes(2), 1);
    return new KafkaLog(
        TopicSettings.of(SETTINGS, hosted, log, messageBytes, 80 << 20), new SimpleMeterRegistry());
  }

  @Test
  void aHostedServiceGetsOnlyTheSettingsThatItAllows() throws Exception {
    Map<String, String> wanted = Map.of("segment.bytes", "16777216", "retention.ms", "1000");
    try (Admin admin = SETTINGS.admin();
        KafkaLog log = connect(256 << 10)) {
      assertThat(KafkaTopics.checkCreatable(admin, hosted, 1, wanted).configs())
          .containsOnlyKeys("retention.ms", "cleanup.policy");
      assertThat(KafkaTopics.checkCreatable(admin, SharedKafka.newTopic(), 1, wanted).configs())
          .containsAllEntriesOf(wanted);
      assertThat(KafkaTopics.find(admin, hosted)).as("before the log starts").isEmpty();

      log.start().append(List.of(new Entry(0, new byte[2 << 20]))).join();

      assertThat(log.end(0).join().offset()).isEqualTo(1);
    }
  }

  @Test
  void aMessageLimitThatTheServiceDoesNotAllowIsNamed() {
    assertThatThrownBy(() -> connect(8 << 20))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("refuses to create", "max.message.bytes");
  }

  @Test
  void replicasFollowTheBrokersDefaultButAreNeverOneAmongThree() {
    assertThat(KafkaTopics.replicas(3, 1)).isEqualTo(3);
    assertThat(KafkaTopics.replicas(2, 5)).isEqualTo(2);
    assertThat(KafkaTopics.replicas(1, 2)).isEqualTo(1);
    assertThat(KafkaTopics.replicas(1, 3)).isEqualTo(3);
  }
}
