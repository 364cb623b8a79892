package io.belfry.push.inlet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.member.ZooKeeperClients;
import io.belfry.push.support.SetupException;
import io.belfry.testkit.ZooKeeperServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TopicHistoryTest {
  private static final String PATH = "/belfry/inlets/orders group";

  @Test
  void keepsUnknownFieldsAndNeitherIgnoresNorOverwritesALaterVersion() throws Exception {
    try (var server = new ZooKeeperServer();
        var curator = ZooKeeperClients.builder(server.hosts(), Duration.ofSeconds(10)).build()) {
      curator.start();
      curator.blockUntilConnected();
      String node = "{\"version\":1,\"clusterId\":\"c\",\"topicId\":\"%s\",\"unknown\":[1]}";
      curator
          .create()
          .creatingParentsIfNeeded()
          .forPath(PATH, node.formatted("old").getBytes(UTF_8));

      new TopicHistory(curator, "group", "orders").write(new TopicHistory.Identity("c", "new"));
      assertThat(curator.getData().forPath(PATH)).asString(UTF_8).isEqualTo(node.formatted("new"));

      byte[] later = "{\"version\":2}".getBytes(UTF_8);
      curator.setData().forPath(PATH, later);
      var history = new TopicHistory(curator, "group", "orders");
      assertThatThrownBy(history::read)
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("later release");
      history.write(new TopicHistory.Identity("c", "new"));
      assertThat(curator.getData().forPath(PATH)).isEqualTo(later);
    }
  }
}
