package io.belfry.system.cluster;

import static io.belfry.system.cluster.Steps.awaitPresence;
import static io.belfry.system.cluster.Steps.eventually;
import static io.belfry.system.cluster.Steps.open;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.bench.cluster.Cluster;
import io.belfry.testkit.Child;
import io.belfry.testkit.RawClient;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(1)
class KafkaClusterTest extends ClusterStory {
  @Override
  Cluster.Log log() {
    return Cluster.Log.KAFKA;
  }

  @Override
  Map<String, String> inlet() {
    return Map.of("type", "kafka", "topic", "belfry.inbox");
  }

  @Override
  void produce(List<String> entries) {
    Map<String, Object> settings = Map.of("bootstrap.servers", cluster.kafka().bootstrap());
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      entries.forEach(entry -> producer.send(new ProducerRecord<>("belfry.inbox", "alice", entry)));
    }
  }

  @Override
  Child store() {
    return cluster.kafka().process();
  }

  @Test
  @Order(10)
  void deliveryNeedsNoPresenceWhichMendsItself() {
    cluster.redis.close();
    try (RawClient carol = connect(gateways.get(0), "carol")) {
      assertThat(Steps.send(hub, "carol", 1)).isEqualTo(202);
      assertThat(carol.data(1)).containsExactly("1");
      assertThat(hub.get("/v1/users/carol").status()).isEqualTo(503);
      assertThat(Steps.assign(hub, cluster.token("carol"), null).status()).isEqualTo(200);
      eventually().until(() -> open(hub).contains("member-problem hub"));
      assertThat(Steps.readiness(hub)).isEqualTo(200);

      cluster.redis.restart();
      awaitPresence(hub, "carol", "gw-1");
      eventually().until(() -> open(hub).isEmpty());
    }
  }
}
