package io.belfry.system.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.member.Member;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.RedisServer;
import io.belfry.testkit.Reply;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Operators may ask a process that is no monitor, even while there is none. */
class NoMonitorRoleTest {
  @TempDir Path folder;

  @Test
  void aDispatcherServesStatusSilencesAndForgetting() throws Exception {
    try (var zookeeper = new ZooKeeperServer();
        var redis = new RedisServer(folder);
        Belfry monitor =
            new Belfry(folder, "monitor").roles("monitor").zookeeper(zookeeper.hosts()).launch();
        Belfry dispatcher =
            new Belfry(folder, "dispatcher")
                .roles("dispatcher")
                .zookeeper(zookeeper.hosts())
                .set("redis.url", redis.url())
                .start()) {
      monitor.awaitReady();
      Member member = Member.builder("jobs").name("7").zookeeper(zookeeper.hosts()).join();
      Fleet.awaitMember(dispatcher, "up jobs/7");
      member.exit(1);
      Fleet.awaitMember(dispatcher, "down jobs/7");
      assertThat(monitor.process().terminate()).isZero();
      assertThat(dispatcher.status().has("leader")).isFalse();

      Reply history = dispatcher.get("/v1/history");
      assertThat(history.status()).isEqualTo(409);
      assertThat(history.body()).contains("Set database.url");

      Reply silence = dispatcher.post("/v1/silences", "{\"group\":\"jobs\",\"for\":\"1h\"}");
      assertThat(silence.json().path("known").asBoolean()).isTrue();
      assertThat(dispatcher.status().at("/alerts/0/silenced").asBoolean()).isTrue();
      Reply forget = dispatcher.post("/v1/forget", "{\"group\":\"jobs\",\"member\":7}");
      assertThat(forget.json()).hasToString("{\"forgotten\":1,\"done\":false}");

      monitor.start();
      await().atMost(Child.PATIENCE).until(() -> dispatcher.status().path("alerts").isEmpty());
    }
  }
}
