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
    rig.monitor("m");
    rig.spiders("a");
    var op = rig.plain.transactionOp();
    rig.plain
        .transaction()
        .forOperations(
            op.delete().forPath("/ispider/a"),
            op.create().withMode(CreateMode.EPHEMERAL).forPath("/ispider/b"));

    assertThat(rig.wholeStory()).containsExactly(A_DOWN, A_BACK);
    assertThat(hook.alerts().get(1).json().path("summary").asString()).contains("replaced by b");
  }

  @Test
  void deathsAndCrashesWhileNoMonitorRanAreReportedButNotCleanLeaves() throws Exception {
    Monitor first = rig.monitor("m");
    rig.spiders("a");
    Member leaving = rig.member("leaving", rig.zookeeper.hosts()).join();
    rig.awaitMember("up jobs/leaving");
    first.close();
    rig.delete("/ispider/a");
    leaving.leave();
    Member brief = rig.member("brief", rig.zookeeper.hosts()).join();
    assertThat(brief.awaitRegistered(Child.PATIENCE)).isTrue();
    brief.exit(7);
    rig.monitor("m");

    assertThat(rig.wholeStory()).containsExactlyInAnyOrder(A_DOWN, "firing member-down jobs/brief");
    assertThat(hook.alerts())
        .anyMatch(alert -> alert.json().path("summary").asString().contains("exit status 7"));
    MonitorFixture.until(
        () -> rig.plain.checkExists().forPath(MemberPaths.farewells("jobs")) == null);
  }

  @Test
  void aWorkerKilledAndStartedAgainAtOnceIsOneResolvedIncident() throws Exception {
    rig.monitor("m");
    Relay relay = rig.relay();
    rig.member("w", relay.address()).join();
    rig.awaitMember("up jobs/w");
    relay.cut();
    rig.keep(rig.member("w", rig.zookeeper.hosts()).join());
    hook.awaitAlert("resolved member-down jobs/w");

    assertThat(rig.plain.getChildren().forPath(MemberPaths.members("jobs"))).hasSize(1);
    assertThat(rig.wholeStory())
        .containsExactly("firing member-down jobs/w", "resolved member-down jobs/w");
  }

  @Test
  void aRestartJustAfterTheEmbeddedServerStartedIsReported() throws Exception {
    rig.embedded = true;
    rig.monitor("m");
    rig.spiders("a");
    restartSpider();
    assertThat(rig.wholeStory()).containsExactly(A_DOWN, A_BACK);
  }

  @Test
  void aRestartWhileNoMonitorRanIsReported() throws Exception {
    Monitor first = rig.monitor("m");
    rig.spiders("a");
    first.close();
    restartSpider();
    rig.monitor("m");
    assertThat(rig.wholeStory()).containsExactly(A_DOWN, A_BACK);
  }

  /** In one transaction, so that no monitor can see the node missing. */
  private void restartSpider() throws Exception {
    CuratorFramework restart = rig.keep(rig.zookeeper.client());
    var op = restart.transactionOp();
    restart
        .transaction()
        .forOperations(
            op.delete().forPath("/ispider/a"),
            op.create().withMode(CreateMode.EPHEMERAL).forPath("/ispider/a"));
  }

  @Test
  void aBreakShorterThanTheSessionIsNothing() throws Exception {
    rig.monitor("m");
    Relay relay = rig.relay();
    Member member = rig.member("w", relay.address()).sessionTimeout(Duration.ofSeconds(30)).join();
    rig.awaitMember("up jobs/w");
    relay.cut();
    member.problem("back", "connected again");
    assertThat(rig.wholeStory()).isEmpty();
    relay.mend();
    rig.awaitMember("problem jobs/w");
    member.leave();

    assertThat(rig.wholeStory())
        .containsExactly("firing member-problem jobs/w", "resolved member-problem jobs/w");
  }

  @Test
  void aContainerParentMayGoAndComeAgain() throws Exception {
    rig.monitor("m");
    var create =
        rig.plain.create().creatingParentContainersIfNeeded().withMode(CreateMode.EPHEMERAL);
    create.forPath("/ispider/a");
    rig.awaitMember("up spiders/a");
    rig.delete("/ispider/a");
    MonitorFixture.until(() -> rig.plain.checkExists().forPath("/ispider") == null);
    MonitorFixture.until(() -> rig.status().groups().get(0).state().equals("waiting"));
    create.forPath("/ispider/b");
    rig.awaitMember("up spiders/b");
    rig.delete("/ispider/b");

    assertThat(rig.wholeStory()).containsExactly(A_DOWN, A_BACK, "firing member-down spiders/b");
  }

  @Test
  void eachMatchOfAStarIsAGroupAndNoSecretIsShownOrStored() throws Exception {
    rig.groups.add(
        new GroupRule("dubbo", "/dubbo/*/providers", 1, Duration.ZERO, true, false, false));
    String url = "dubbo://admin:hunter2@10.0.0.7:20880/Orders?token=sesame";
    String node = "/dubbo/Orders/providers/" + URLEncoder.encode(url, UTF_8);
    rig.plain
        .create()
        .creatingParentsIfNeeded()
        .withMode(CreateMode.EPHEMERAL)
        .forPath(node, "sesame".getBytes(UTF_8));
    rig.create("/dubbo/Orders/consumers/c");
    rig.monitor("m");
    rig.create("/dubbo/Stock/providers/10.0.0.8");
    rig.awaitMember("up dubbo:Stock/10.0.0.8");
    assertThat(rig.members())
        .containsExactly("up dubbo:Orders/10.0.0.7:20880", "up dubbo:Stock/10.0.0.8");
    String stored = stored("/belfry");
    rig.plain.delete().deletingChildrenIfNeeded().forPath("/dubbo/Orders");

    assertThat(rig.wholeStory())
        .contains(
            "firing member-down dubbo:Orders/10.0.0.7:20880",
            "firing group-below-minimum dubbo:Orders/");
    assertThat(stored + stored("/belfry") + rig.status() + hook.notices())
        .contains("10.0.0.7")
        .doesNotContain("hunter2", "sesame", "admin");

    MonitorFixture.until(
        () ->
            rig.status().groups().stream()
                .anyMatch(g -> g.name().equals("dubbo:Orders") && g.state().equals("waiting")));
    assertThat(rig.desk().forget(new MemberRef("dubbo:Orders", null)).forgotten()).isEqualTo(2);
    hook.awaitAlert("resolved group-below-minimum dubbo:Orders/");
    assertThat(rig.status().groups()).noneMatch(group -> group.name().equals("dubbo:Orders"));
  }

  private String stored(String path) throws Exception {
    var all = new StringBuilder(path);
    try {
      all.append(new String(rig.plain.getData().forPath(path), UTF_8));
      for (String child : rig.plain.getChildren().forPath(path)) {
        all.append(stored(path + "/" + child));
      }
    } catch (KeeperException.NoNodeException removedMeanwhile) {
      // It holds nothing any more.
    }
    return all.toString();
  }

  @Test
  void aStallIsReportedAndEndsWithProgress() throws Exception {
    rig.monitor("m");
    Member member =
        rig.keep(rig.member("w", rig.zookeeper.hosts()).stallAfter(Duration.ofSeconds(1)).join());
    hook.awaitAlert("firing member-stalled jobs/w");
    assertThat(rig.members()).contains("stalled jobs/w");

    MonitorFixture.until(
        () -> {
          member.progress();
          return hook.story().contains("resolved member-stalled jobs/w");
        });
  }

  @Test
  void aMassDeathIsStoredInSeveralBatchesAndAllAccountedFor() throws Exception {
    rig.monitor("m");
    rig.plain.create().forPath("/ispider");
    try (CuratorFramework host = rig.zookeeper.client()) {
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
      MonitorFixture.until(() -> rig.members().size() == 1_500);
    }

    assertThat(rig.wholeStory()).hasSize(1_500).doesNotHaveDuplicates();
  }
}
