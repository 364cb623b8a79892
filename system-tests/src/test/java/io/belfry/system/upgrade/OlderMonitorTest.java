package io.belfry.system.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Release;
import io.belfry.testkit.Reply;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** 0.1.0 would drop a job's alert and misread a member over HTTP, so both wait for its upgrade. */
class OlderMonitorTest {
  private static final String BEAT = "{\"group\":\"crawlers\",\"member\":\"a\",\"timeout\":\"2s\"}";

  @TempDir Path folder;

  @Test
  void heartbeatsAndJobsWaitUntilItHasGone() throws Exception {
    try (var zookeeper = new ZooKeeperServer();
        var hook = new Receiver();
        Belfry old =
            monitor("old", zookeeper, hook)
                .program(Release.program())
                .set("member-key", null)
                .start();
        Belfry next =
            monitor("next", zookeeper, hook)
                .set("jobs", List.of(Map.of("name", "export", "every", "1h")))
                .start()) {
      Reply refused = next.post("/v1/heartbeats", BEAT);
      assertThat(refused.status()).isEqualTo(409);
      assertThat(refused.body()).contains("Upgrade the monitors old");
      assertThat(next.get("/ping/-/export/fail").status()).isEqualTo(409);
      assertThat(next.status().toString()).containsIgnoringCase("upgrade");

      old.process().terminate();
      await().atMost(Child.PATIENCE).until(() -> next.get("/ping/-/export/fail").status() == 200);
      assertThat(next.post("/v1/heartbeats", BEAT).status()).isEqualTo(200);

      hook.awaitAlert("firing member-down crawlers/a");
      assertThat(hook.story())
          .containsExactly("firing job-failed jobs/export", "firing member-down crawlers/a");
    }
  }

  private Belfry monitor(String name, ZooKeeperServer zookeeper, Receiver hook) {
    return new Belfry(folder, name)
        .roles("monitor")
        .zookeeper(zookeeper.hosts())
        .set("zookeeper.session-timeout", "20s")
        .set("channels.hook", hook.channel());
  }
}
