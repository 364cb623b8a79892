package io.belfry.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.member.Member;
import io.belfry.member.format.MemberPaths;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.state.MemberRef;
import io.belfry.testkit.Child;
import io.belfry.testkit.Relay;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.Test;

/** Who counts as dead, against a real ZooKeeper. */
class RosterTest extends MonitorTestBase {
  @Test
  void aDeleteAndACreateInOneTransactionAreADeath() throws Exception {
    fixture.monitor("m");
    fixture.spiders("a");
    var op = fixture.plain.transactionOp();
    fixture
        .plain
        .transaction()
        .forOperations(
            op.delete().forPath("/ispider/a"),
            op.create().withMode(CreateMode.EPHEMERAL).forPath("/ispider/b"));

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, A_BACK);
    assertThat(hook.alerts().get(1).json().path("summary").asString()).contains("replaced by b");
  }

  @Test
  void deathsAndCrashesWhileNoMonitorRanAreReportedButNotCleanLeaves() throws Exception {
    Monitor first = fixture.monitor("m");
    fixture.spiders("a");
    Member leaving = fixture.member("leaving", fixture.zookeeper.hosts()).join();
    fixture.awaitMember("up jobs/leaving");
    first.close();
    fixture.delete("/ispider/a");
    leaving.leave();
    Member brief = fixture.member("brief", fixture.zookeeper.hosts()).join();
    assertThat(brief.awaitRegistered(Child.PATIENCE)).isTrue();
    brief.exit(7);
    fixture.monitor("m");

    assertThat(fixture.allAlerts())
        .containsExactlyInAnyOrder(A_DOWN, "firing member-down jobs/brief");
    assertThat(hook.alerts())
        .anyMatch(alert -> alert.json().path("summary").asString().contains("exit status 7"));
    MonitorFixture.until(
        () -> fixture.plain.checkExists().forPath(MemberPaths.farewells("jobs")) == null);
  }

  @Test
  void aWorkerKilledAndStartedAgainAtOnceIsOneResolvedIncident() throws Exception {
    fixture.monitor("m");
    Relay relay = fixture.relay();
    fixture.member("w", relay.address()).join();
    fixture.awaitMember("up jobs/w");
    relay.cut();
    fixture.keep(fixture.member("w", fixture.zookeeper.hosts()).join());
    hook.awaitAlert("resolved member-down jobs/w");

    assertThat(fixture.plain.getChildren().forPath(MemberPaths.members("jobs"))).hasSize(1);
    assertThat(fixture.allAlerts())
        .containsExactly("firing member-down jobs/w", "resolved member-down jobs/w");
  }

  @Test
  void aRestartJustAfterTheEmbeddedServerStartedIsReported() throws Exception {
    fixture.embedded = true;
    fixture.monitor("m");
    fixture.spiders("a");
    restartSpider();
    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, A_BACK);
  }

  @Test
  void aRestartWhileNoMonitorRanIsReported() throws Exception {
    Monitor first = fixture.monitor("m");
    fixture.spiders("a");
    first.close();
    restartSpider();
    fixture.monitor("m");
    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, A_BACK);
  }

  /** In one transaction, so that no monitor can see the node missing. */
  private void restartSpider() throws Exception {
    CuratorFramework restart = fixture.keep(fixture.zookeeper.client());
    var op = restart.transactionOp();
    restart
        .transaction()
        .forOperations(
            op.delete().forPath("/ispider/a"),
            op.create().withMode(CreateMode.EPHEMERAL).forPath("/ispider/a"));
  }

  @Test
  void aBreakShorterThanTheSessionIsNothing() throws Exception {
    fixture.monitor("m");
    Relay relay = fixture.relay();
    Member member =
        fixture.member("w", relay.address()).sessionTimeout(Duration.ofSeconds(30)).join();
    fixture.awaitMember("up jobs/w");
    relay.cut();
    member.problem("back", "connected again");
    assertThat(fixture.allAlerts()).isEmpty();
    relay.mend();
    fixture.awaitMember("problem jobs/w");
    member.leave();

    assertThat(fixture.allAlerts())
        .containsExactly("firing member-problem jobs/w", "resolved member-problem jobs/w");
  }

  @Test
  void aContainerParentMayGoAndComeAgain() throws Exception {
    fixture.monitor("m");
    var create =
        fixture.plain.create().creatingParentContainersIfNeeded().withMode(CreateMode.EPHEMERAL);
    create.forPath("/ispider/a");
    fixture.awaitMember("up spiders/a");
    fixture.delete("/ispider/a");
    MonitorFixture.until(() -> fixture.plain.checkExists().forPath("/ispider") == null);
    MonitorFixture.until(() -> fixture.status().groups().get(0).state().equals("waiting"));
    create.forPath("/ispider/b");
    fixture.awaitMember("up spiders/b");
    fixture.delete("/ispider/b");

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, A_BACK, "firing member-down spiders/b");
  }

  @Test
  void eachMatchOfAStarIsAGroupAndNoSecretIsShownOrStored() throws Exception {
    fixture.groups.add(
        new GroupRule("dubbo", "/dubbo/*/providers", 1, Duration.ZERO, true, false, false));
    String url = "dubbo://admin:hunter2@10.0.0.7:20880/Orders?token=sesame";
    String node = "/dubbo/Orders/providers/" + URLEncoder.encode(url, UTF_8);
    fixture
        .plain
        .create()
        .creatingParentsIfNeeded()
        .withMode(CreateMode.EPHEMERAL)
        .forPath(node, "sesame".getBytes(UTF_8));
    fixture.create("/dubbo/Orders/consumers/c");
    fixture.monitor("m");
    fixture.create("/dubbo/Stock/providers/10.0.0.8");
    fixture.awaitMember("up dubbo:Stock/10.0.0.8");
    assertThat(fixture.members())
        .containsExactly("up dubbo:Orders/10.0.0.7:20880", "up dubbo:Stock/10.0.0.8");
    String stored = stored("/belfry");
    fixture.plain.delete().deletingChildrenIfNeeded().forPath("/dubbo/Orders");

    assertThat(fixture.allAlerts())
        .contains(
            "firing member-down dubbo:Orders/10.0.0.7:20880",
            "firing group-below-minimum dubbo:Orders/");
    assertThat(stored + stored("/belfry") + fixture.status() + hook.notices())
        .contains("10.0.0.7")
        .doesNotContain("hunter2", "sesame", "admin");

    MonitorFixture.until(
        () ->
            fixture.status().groups().stream()
                .anyMatch(g -> g.name().equals("dubbo:Orders") && g.state().equals("waiting")));
    assertThat(fixture.admin().forget(new MemberRef("dubbo:Orders", null)).forgotten())
        .isEqualTo(2);
    hook.awaitAlert("resolved group-below-minimum dubbo:Orders/");
    assertThat(fixture.status().groups()).noneMatch(group -> group.name().equals("dubbo:Orders"));
  }

  private String stored(String path) throws Exception {
    var all = new StringBuilder(path);
    try {
      all.append(new String(fixture.plain.getData().forPath(path), UTF_8));
      for (String child : fixture.plain.getChildren().forPath(path)) {
        all.append(stored(path + "/" + child));
      }
    } catch (KeeperException.NoNodeException removedMeanwhile) {
      // It holds nothing any more.
    }
    return all.toString();
  }

  @Test
  void aStallIsReportedAndEndsWithProgress() throws Exception {
    fixture.monitor("m");
    Member member =
        fixture.keep(
            fixture
                .member("w", fixture.zookeeper.hosts())
                .stallAfter(Duration.ofSeconds(1))
                .join());
    hook.awaitAlert("firing member-stalled jobs/w");
    assertThat(fixture.members()).contains("stalled jobs/w");

    MonitorFixture.until(
        () -> {
          member.progress();
          return hook.story().contains("resolved member-stalled jobs/w");
        });
  }

  @Test
  void aMassDeathIsStoredInSeveralBatchesAndAllAccountedFor() throws Exception {
    fixture.monitor("m");
    fixture.plain.create().forPath("/ispider");
    try (CuratorFramework host = fixture.zookeeper.client()) {
      List<Op> creates =
          IntStream.range(0, 1_500)
              .mapToObj(
                  i ->
                      Op.create(
                          "/ispider/w" + i,
                          new byte[0],
                          ZooDefs.Ids.OPEN_ACL_UNSAFE,
                          CreateMode.EPHEMERAL))
              .toList();
      host.getZookeeperClient().getZooKeeper().multi(creates);
      MonitorFixture.until(() -> fixture.members().size() == 1_500);
    }

    assertThat(fixture.allAlerts()).hasSize(1_500).doesNotHaveDuplicates();
  }
}
