package io.belfry.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.table.LeaderState;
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
class ZooKeeperOutageTest extends MonitorTestBase {
  private void awaitExpiryOfTheMonitor() {
    MonitorFixture.until(() -> fixture.status().monitors().isEmpty());
  }

  @Test
  void aMonitorThatIsCutOffSaysSoAndThenReportsExactlyTheDead() throws Exception {
    fixture.zooKeeperAfter = Duration.ofSeconds(3);
    Relay relay = fixture.relay();
    fixture.monitor("m", relay.address());
    fixture.spiders("a", "b", "c");
    relay.cut();
    fixture.delete("/ispider/a");
    hook.awaitAlert("firing zookeeper-unreachable /m");
    awaitExpiryOfTheMonitor();
    assertThat(hook.story()).hasSize(1);
    relay.mend();
    hook.awaitAlert(A_DOWN);
    hook.awaitAlert("resolved zookeeper-unreachable /m");
    fixture.delete("/ispider/b");

    assertThat(fixture.allAlerts())
        .containsExactlyInAnyOrder(
            "firing zookeeper-unreachable /m",
            "resolved zookeeper-unreachable /m",
            A_DOWN,
            "firing member-down spiders/b");
  }

  @Test
  void aNodeMadeAgainWithTheSameDataDuringACutDiedAndIsBack() throws Exception {
    Relay relay = fixture.relay();
    fixture.monitor("m", relay.address());
    fixture.spiders("a");
    relay.cut();
    fixture.delete("/ispider/a");
    fixture.create("/ispider/a");
    awaitExpiryOfTheMonitor();
    relay.mend();

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, A_BACK);
    assertThat(hook.notices().get(0).body().path("alerts")).hasSizeGreaterThanOrEqualTo(2);
  }

  @Test
  void anOutageLongerThanEverySessionPagesForNobodyWhoIsStillThere() throws Exception {
    fixture.monitor("m");
    fixture.keep(fixture.member("w", fixture.zookeeper.hosts()).join());
    CuratorFramework client =
        fixture.keep(ZooKeeperServer.connect(fixture.zookeeper.hosts(), 8_000));
    fixture
        .keep(new PersistentNode(client, CreateMode.EPHEMERAL, false, "/ispider/a", new byte[0]))
        .start();
    fixture.awaitMember("up spiders/a");
    fixture.awaitMember("up jobs/w");
    long firstNode = fixture.plain.checkExists().forPath("/ispider/a").getCzxid();

    fixture.zookeeper.stop();
    Instant restart = Instant.now().plusSeconds(12);
    MonitorFixture.until(() -> fixture.status().zookeeper().equals("unreachable"));
    assertThat(fixture.members()).as("as last read").hasSize(2);
    MonitorFixture.until(() -> Instant.now().isAfter(restart));
    fixture.zookeeper.restart();
    MonitorFixture.until(
        () -> {
          Stat node = fixture.plain.checkExists().forPath("/ispider/a");
          return node != null && node.getCzxid() != firstNode;
        });

    assertThat(fixture.allAlerts()).isEmpty();
  }

  @Test
  void anElectionPagesNobodyAndLaterDeathsAreSeen() throws Exception {
    Ensemble ensemble = fixture.keep(new Ensemble());
    CuratorFramework client = fixture.keep(ZooKeeperServer.connect(ensemble.hosts(), 30_000));
    fixture.useAdminOn(client);
    fixture.monitor("m1", ensemble.hosts());
    fixture.monitor("m2", ensemble.hosts());
    fixture.keep(
        fixture.member("w", ensemble.hosts()).sessionTimeout(Duration.ofSeconds(30)).join());
    client.create().creatingParentsIfNeeded().withMode(CreateMode.EPHEMERAL).forPath("/ispider/a");
    fixture.awaitMember("up spiders/a");
    fixture.awaitMember("up jobs/w");

    ensemble.stop(ensemble.leader());
    ensemble.leader();
    assertThat(fixture.allAlerts(client)).isEmpty();
    client.delete().forPath("/ispider/a");
    assertThat(fixture.allAlerts(client)).containsExactly(A_DOWN);
  }

  @Test
  void aWipedZooKeeperIsReported() throws Exception {
    fixture.monitor("m");
    fixture.zookeeper.wipe();

    assertThat(hook.awaitAlert("firing state-lost /m").json().path("summary").asString())
        .contains("wiped");
  }

  @Test
  void stateDeletedUnderRunningMonitorsIsReportedAndRebuilt() throws Exception {
    Monitor first = fixture.monitor("m1");
    Monitor second = fixture.monitor("m2");
    fixture.spiders("a");
    for (RecordType<?> type :
        List.of(RecordType.ROSTER, RecordType.INCIDENTS, RecordType.CANDIDATES)) {
      fixture.plain.delete().deletingChildrenIfNeeded().forPath(type.folder());
    }
    MonitorFixture.until(
        () -> hook.story().stream().anyMatch(line -> line.startsWith("firing state-lost")));
    fixture.awaitMember("up spiders/a");
    MonitorFixture.until(
        () -> first.leads() != second.leads() && fixture.status().monitors().size() == 2);
    fixture.delete("/ispider/a");

    assertThat(fixture.allAlerts()).hasSize(2).endsWith(A_DOWN);
  }

  @Test
  void aMarkerFileCarriesTheMemoryOfTheStateOverARestart(@TempDir Path folder) throws Exception {
    fixture.markerFile = folder.resolve("marker");
    try (InputStream sample = getClass().getResourceAsStream("/formats/marker-v1.txt")) {
      Files.copy(sample, fixture.markerFile);
    }
    Monitor first = fixture.monitor("m");
    hook.awaitAlert("firing state-lost /m");
    first.close();
    fixture.plain.delete().forPath(RecordType.INCIDENTS.path(hook.alerts().get(0).id()));
    fixture.monitor("m");

    assertThat(fixture.allAlerts()).containsExactly("firing state-lost /m");
  }

  @Test
  void aFormerLeaderCannotWrite() throws Exception {
    var session = new ZooKeeperSession(fixture.plain);
    session.ensurePath(RecordType.FOLDERS.folder());
    String fence = new LeaderElection("m").join(session).path();
    LeaderState state = LeaderState.of(List.of());
    state
        .folders()
        .put(new GroupFolder("/p", "p", GroupFolder.Access.WATCHED, 0, null, false, null));
    fixture.delete(fence);

    assertThatThrownBy(() -> new StateStore(session, fence).store(state.journal().drain()))
        .isInstanceOf(KeeperException.NoNodeException.class);
    assertThat(session.children(RecordType.FOLDERS.folder())).isEmpty();
  }
}
