package io.belfry.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.LeaderState;
import io.belfry.monitor.store.LeaderElection;
import io.belfry.monitor.store.StateStore;
import io.belfry.monitor.store.ZooKeeperSession;
import io.belfry.monitor.store.format.RecordType;
import io.belfry.testkit.Ensemble;
import io.belfry.testkit.Relay;
import io.belfry.testkit.ZooKeeperServer;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.nodes.PersistentNode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** ZooKeeper goes away, for the monitor alone or for everybody. */
class OutageTest extends MonitorTestBase {
  private void awaitExpiryOfTheMonitor() {
    MonitorFixture.until(() -> rig.status().monitors().isEmpty());
  }

  @Test
  void aMonitorThatIsCutOffSaysSoAndThenReportsExactlyTheDead() throws Exception {
    rig.zooKeeperAfter = Duration.ofSeconds(3);
    Relay relay = rig.relay();
    rig.monitor("m", relay.address());
    rig.spiders("a", "b", "c");
    relay.cut();
    rig.delete("/ispider/a");
    hook.awaitAlert("firing zookeeper-unreachable /m");
    awaitExpiryOfTheMonitor();
    assertThat(hook.story()).hasSize(1);
    relay.mend();
    hook.awaitAlert(A_DOWN);
    hook.awaitAlert("resolved zookeeper-unreachable /m");
    rig.delete("/ispider/b");

    assertThat(rig.wholeStory())
        .containsExactlyInAnyOrder(
            "firing zookeeper-unreachable /m",
            "resolved zookeeper-unreachable /m",
            A_DOWN,
            "firing member-down spiders/b");
  }

  @Test
  void aNodeMadeAgainWithTheSameDataDuringACutDiedAndIsBack() throws Exception {
    Relay relay = rig.relay();
    rig.monitor("m", relay.address());
    rig.spiders("a");
    relay.cut();
    rig.delete("/ispider/a");
    rig.create("/ispider/a");
    awaitExpiryOfTheMonitor();
    relay.mend();

    assertThat(rig.wholeStory()).containsExactly(A_DOWN, A_BACK);
    assertThat(hook.notices().get(0).body().path("alerts")).hasSizeGreaterThanOrEqualTo(2);
  }

  @Test
  void anOutageLongerThanEverySessionPagesForNobodyWhoIsStillThere() throws Exception {
    rig.monitor("m");
    rig.keep(rig.member("w", rig.zookeeper.hosts()).join());
    CuratorFramework client = rig.keep(ZooKeeperServer.connect(rig.zookeeper.hosts(), 8_000));
    rig.keep(new PersistentNode(client, CreateMode.EPHEMERAL, false, "/ispider/a", new byte[0]))
        .start();
    rig.awaitMember("up spiders/a");
    rig.awaitMember("up jobs/w");
    long firstNode = rig.plain.checkExists().forPath("/ispider/a").getCzxid();

    rig.zookeeper.stop();
    Instant restart = Instant.now().plusSeconds(12);
    MonitorFixture.until(() -> rig.status().zookeeper().equals("unreachable"));
    assertThat(rig.members()).as("as last read").hasSize(2);
    MonitorFixture.until(() -> Instant.now().isAfter(restart));
    rig.zookeeper.restart();
    MonitorFixture.until(
        () -> {
          Stat node = rig.plain.checkExists().forPath("/ispider/a");
          return node != null && node.getCzxid() != firstNode;
        });

    assertThat(rig.wholeStory()).isEmpty();
  }

  @Test
  void anElectionPagesNobodyAndLaterDeathsAreSeen() throws Exception {
    Ensemble ensemble = rig.keep(new Ensemble());
    CuratorFramework client = rig.keep(ZooKeeperServer.connect(ensemble.hosts(), 30_000));
    rig.useDeskOn(client);
    rig.monitor("m1", ensemble.hosts());
    rig.monitor("m2", ensemble.hosts());
    rig.keep(rig.member("w", ensemble.hosts()).sessionTimeout(Duration.ofSeconds(30)).join());
    client.create().creatingParentsIfNeeded().withMode(CreateMode.EPHEMERAL).forPath("/ispider/a");
    rig.awaitMember("up spiders/a");
    rig.awaitMember("up jobs/w");

    ensemble.stop(ensemble.leader());
    ensemble.leader();
    assertThat(rig.wholeStory(client)).isEmpty();
    client.delete().forPath("/ispider/a");
    assertThat(rig.wholeStory(client)).containsExactly(A_DOWN);
  }

  @Test
  void aWipedZooKeeperIsReported() throws Exception {
    rig.monitor("m");
    rig.zookeeper.wipe();

    assertThat(hook.awaitAlert("firing state-lost /m").json().path("summary").asString())
        .contains("wiped");
  }

  @Test
  void stateDeletedUnderRunningMonitorsIsReportedAndRebuilt() throws Exception {
    Monitor first = rig.monitor("m1");
    Monitor second = rig.monitor("m2");
    rig.spiders("a");
    for (RecordType<?> shelf :
        List.of(RecordType.ROSTER, RecordType.INCIDENTS, RecordType.CANDIDATES)) {
      rig.plain.delete().deletingChildrenIfNeeded().forPath(shelf.folder());
    }
    MonitorFixture.until(
        () -> hook.story().stream().anyMatch(line -> line.startsWith("firing state-lost")));
    rig.awaitMember("up spiders/a");
    MonitorFixture.until(
        () -> first.leads() != second.leads() && rig.status().monitors().size() == 2);
    rig.delete("/ispider/a");

    assertThat(rig.wholeStory()).hasSize(2).endsWith(A_DOWN);
  }

  @Test
  void aMarkerFileCarriesTheMemoryOfTheStateOverARestart(@TempDir Path folder) throws Exception {
    rig.markerFile = folder.resolve("marker");
    try (InputStream sample = getClass().getResourceAsStream("/formats/marker-v1.txt")) {
      Files.copy(sample, rig.markerFile);
    }
    Monitor first = rig.monitor("m");
    hook.awaitAlert("firing state-lost /m");
    first.close();
    rig.plain.delete().forPath(RecordType.INCIDENTS.path(hook.alerts().get(0).id()));
    rig.monitor("m");

    assertThat(rig.wholeStory()).containsExactly("firing state-lost /m");
  }

  @Test
  void aFormerLeaderCannotWrite() throws Exception {
    var session = new ZooKeeperSession(rig.plain);
    session.ensure(RecordType.FOLDERS.folder());
    String fence = new LeaderElection("m").stand(session).node();
    LeaderState state = LeaderState.empty();
    state.places().put(new GroupFolder("/p", "p", GroupFolder.Access.WATCHED, 0, null));
    rig.delete(fence);

    assertThatThrownBy(() -> new StateStore(session, fence).store(state.journal().drain()))
        .isInstanceOf(KeeperException.NoNodeException.class);
    assertThat(session.children(RecordType.FOLDERS.folder())).isEmpty();
  }
}
