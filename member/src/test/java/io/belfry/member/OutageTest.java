package io.belfry.member;

import static io.belfry.member.Observer.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.testkit.Child;
import io.belfry.testkit.Relay;
import io.belfry.testkit.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.utils.ZKPaths;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A member reaches ZooKeeper through a relay that fails; the observer connects directly. */
@Timeout(180)
@Execution(ExecutionMode.CONCURRENT)
class OutageTest {
  private static final Duration SHORT_SESSION = Duration.ofSeconds(2);
  private static final Duration LONG_SESSION = Duration.ofSeconds(60);

  private ZooKeeperServer zooKeeper;
  private Relay relay;
  private Observer observer;

  @BeforeEach
  void start() throws Exception {
    zooKeeper = new ZooKeeperServer();
    relay = new Relay(zooKeeper.port());
    observer = new Observer(zooKeeper.client(), "crawlers");
  }

  @AfterEach
  void stop() throws Exception {
    observer.client().close();
    relay.close();
    zooKeeper.close();
  }

  @Test
  void worksWithoutZooKeeperAndRegistersWhenItComes() throws Exception {
    relay.cut();
    try (Member member = join(LONG_SESSION)) {
      member.progress();
      member.problem("disk", "full");
      assertThat(member.awaitRegistered(Duration.ofMillis(300))).isFalse();

      relay.mend();

      assertThat(observer.awaitRecord(record -> true).problems()).hasSize(1);
    }
  }

  @Test
  void keepsItsNodeThroughABreakShorterThanItsSession() throws Exception {
    try (CuratorFramework client = ZooKeeperServer.connect(relay.address(), 60_000);
        Member member = Member.builder("crawlers").curator(client).join()) {
      String node = observer.awaitNode();
      long created = observer.client().checkExists().forPath(node).getCzxid();

      relay.cut();
      eventually(client.getZookeeperClient()::isConnected, connected -> !connected);
      member.problem("disk", "raised during the break");
      relay.mend();

      observer.awaitRecord(record -> !record.problems().isEmpty());
      assertThat(observer.client().checkExists().forPath(node).getCzxid()).isEqualTo(created);
    }
  }

  @Test
  void comesBackAsTheSameProcessAfterLosingItsSession() throws Exception {
    try (Member member = join(SHORT_SESSION)) {
      member.problem("disk", "full");
      String first = observer.awaitNode();

      relay.freeze();
      eventually(observer::nodes, List::isEmpty);
      relay.mend();

      assertThat(idOf(observer.awaitNodeAfter(first))).isEqualTo(idOf(first));
      observer.awaitRecord(record -> record.problems().size() == 1);
      assertThat(observer.farewells()).isEmpty();
    }
  }

  @Test
  void replacesTheNodeOfASessionThatOnlyItsOwnSideGaveUp() throws Exception {
    try (CuratorFramework client = ZooKeeperServer.connect(relay.address(), 60_000);
        Member member = Member.builder("crawlers").curator(client).join()) {
      String first = observer.awaitNode();

      client.getZookeeperClient().getZooKeeper().getTestable().injectSessionExpiration();

      assertThat(idOf(observer.awaitNodeAfter(first)).name()).isEqualTo(member.name());
    }
  }

  @Test
  void registersAgainInAWipedZooKeeper() throws Exception {
    try (Member member = join(SHORT_SESSION)) {
      observer.awaitNode();
      observer.client().close();

      zooKeeper.wipe();

      observer = new Observer(zooKeeper.client(), "crawlers");
      assertThat(idOf(observer.awaitNode()).name()).isEqualTo(member.name());
    }
  }

  @Test
  void leavingReturnsWhileZooKeeperHangsAndTheFarewellFollows() throws Exception {
    Member member = join(LONG_SESSION);
    observer.awaitNode();

    relay.freeze();
    member.leave();
    assertThat(observer.farewells()).isEmpty();
    relay.mend();

    assertThat(observer.awaitFarewell().clean()).isTrue();
  }

  @Test
  void aMemberThatNeverGotThroughSendsItsFarewellLateAndLeavesNoThreadBehind() throws Exception {
    relay.cut();
    Member member = Member.builder("unregistered").zookeeper(relay.address()).join();
    member.exit(3);
    assertThat(member.awaitFarewell(Duration.ofSeconds(2))).isFalse();
    assertThat(member.pendingFarewell()).isPresent();

    relay.mend();

    Farewell farewell = new Observer(observer.client(), "unregistered").awaitFarewell();
    assertThat(farewell.exitStatus()).isEqualTo(3);
    assertThat(farewell.age()).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
    assertThat(farewell.uptime()).isNotNull();
    assertThat(member.awaitFarewell(Child.PATIENCE)).isTrue();
    assertThat(member.pendingFarewell()).isEmpty();
    eventually(
        () -> Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList(),
        names -> names.stream().noneMatch(name -> name.contains("unregistered")));
  }

  private Member join(Duration session) {
    return Member.builder("crawlers").zookeeper(relay.address()).sessionTimeout(session).join();
  }

  private static MemberId idOf(String path) {
    return MemberId.parse(ZKPaths.getNodeFromPath(path));
  }
}
