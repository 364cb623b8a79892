package io.belfry.system.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.system.history.Histories;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Ensemble;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Release;
import io.belfry.testkit.WsClient;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZKUtil;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The real 0.1.0 leaves a night's worth of state behind, and this build goes on from there. */
@Order(4)
class StoredDataTest {
  @TempDir Path folder;

  @Test
  void aDataDirectory() throws Exception {
    try (var belfry = new Belfry(folder, "one")) {
      upgrade(belfry.set("zookeeper.auth", null).set("tokens.secret", null));
    }
  }

  @Test
  void anEnsemble() throws Exception {
    try (var ensemble = new Ensemble();
        var belfry = new Belfry(folder, "one")) {
      upgrade(belfry.zookeeper(ensemble.hosts()));
    }
  }

  private static void upgrade(Belfry belfry) throws Exception {
    try (var hook = new Receiver()) {
      belfry.program(Release.program()).set("member-key", null).arguments("--watch", "/ispider");
      belfry.set("channels.hook", hook.channel()).set("alerts.pace", "0");
      belfry.set("zookeeper.session-timeout", "20s").start();
      try (var workers = ZooKeeperServer.connect(belfry.zookeeper(), 180_000)) {
        leaveState(belfry, workers, hook);
        JsonNode before = belfry.status();
        String token = belfry.post("/v1/tokens", "{\"user\":1}").json().path("token").asString();
        List<String> nodes = monitorNodes(workers);
        Path secrets = belfry.configFile().resolveSibling("data/secrets.properties");
        List<String> generated = Files.exists(secrets) ? Files.readAllLines(secrets) : List.of();
        assertThat(belfry.process().terminate()).isZero();

        belfry.program(Belfry.jar("-Xmx256m")).start();

        JsonNode after = belfry.status();
        assertThat(after.path("silences")).isEqualTo(before.path("silences")).hasSize(1);
        assertThat(ids(after.path("history")))
            .containsAll(ids(before.path("history")))
            .isNotEmpty();
        assertThat(ids(after.path("alerts"))).containsAll(deaths(before.path("alerts")));
        assertThat(Files.exists(secrets) ? Files.readAllLines(secrets) : generated)
            .containsAll(generated);
        new WsClient(belfry.gatewayPort()).hello(token, null).welcomed().close();
        goOn(belfry, workers, hook);
        Histories.awaitStory(
            belfry,
            "ispider",
            "member-down was-back recovered hook:resolved",
            "member-down told recovered hook:firing hook:resolved",
            "member-down untold hook:firing",
            "member-down silenced",
            "member-down later hook:firing");
        for (String path : nodes) {
          awaitHidden(workers, path);
        }
      }
    }
  }

  private static void leaveState(Belfry belfry, CuratorFramework workers, Receiver hook)
      throws Exception {
    for (String name : List.of("stays", "later", "was-back", "told", "untold", "silenced")) {
      join(belfry, workers, name);
    }
    workers.delete().forPath("/ispider/was-back");
    hook.awaitAlert("firing member-down ispider/was-back");
    join(belfry, workers, "was-back");
    hook.awaitAlert("resolved member-down ispider/was-back");
    workers.delete().forPath("/ispider/told");
    hook.awaitAlert("firing member-down ispider/told");
    await()
        .atMost(Child.PATIENCE)
        .until(() -> belfry.status().path("channels").path(0).path("pending").asInt() == 0);
    belfry.post("/v1/silences", "{\"group\":\"ispider\",\"member\":\"silenced\",\"for\":\"1h\"}");
    hook.answerWith(503);
    workers.delete().forPath("/ispider/silenced");
    workers.delete().forPath("/ispider/untold");
    await().atMost(Child.PATIENCE).until(() -> deaths(belfry.status().path("alerts")).size() == 3);
  }

  private static void goOn(Belfry belfry, CuratorFramework workers, Receiver hook)
      throws Exception {
    hook.answerWith(200);
    hook.awaitAlert("firing member-down ispider/untold");
    join(belfry, workers, "told");
    assertThat(hook.awaitAlert("resolved member-down ispider/told").id())
        .isEqualTo(hook.awaitAlert("firing member-down ispider/told").id());
    workers.delete().forPath("/ispider/later");
    hook.awaitAlert("firing member-down ispider/later");
    assertThat(hook.story())
        .filteredOn(line -> !line.contains("channel-failing"))
        .containsExactly(
            "firing member-down ispider/was-back",
            "resolved member-down ispider/was-back",
            "firing member-down ispider/told",
            "firing member-down ispider/untold",
            "resolved member-down ispider/told",
            "firing member-down ispider/later");
  }

  private static void join(Belfry belfry, CuratorFramework workers, String name) throws Exception {
    workers
        .create()
        .creatingParentsIfNeeded()
        .withMode(CreateMode.EPHEMERAL)
        .forPath("/ispider/" + name);
    String up = "{\"name\":\"" + name + "\",\"state\":\"up\"";
    await().atMost(Child.PATIENCE).until(() -> belfry.status().toString().contains(up));
  }

  private static List<String> ids(JsonNode alerts) {
    return alerts.valueStream().map(alert -> alert.path("id").asString()).toList();
  }

  private static List<String> deaths(JsonNode alerts) {
    return alerts
        .valueStream()
        .filter(alert -> alert.path("kind").asString().equals("member-down"))
        .map(alert -> alert.path("id").asString())
        .toList();
  }

  /** 0.1.0 lets anybody read these. */
  private static List<String> monitorNodes(CuratorFramework stranger) throws Exception {
    List<String> nodes = new ArrayList<>();
    ZKUtil.visitSubTreeDFS(
        stranger.getZookeeperClient().getZooKeeper(),
        "/belfry/monitor",
        false,
        (code, path, context, name) -> nodes.add(path));
    assertThat(nodes).anyMatch(path -> path.startsWith("/belfry/monitor/incidents/"));
    return nodes;
  }

  private static void awaitHidden(CuratorFramework stranger, String path) {
    await()
        .atMost(Child.PATIENCE)
        .pollDelay(Duration.ZERO)
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> stranger.getData().forPath(path), path)
                    .isInstanceOfAny(
                        KeeperException.NoAuthException.class,
                        KeeperException.NoNodeException.class));
  }
}
