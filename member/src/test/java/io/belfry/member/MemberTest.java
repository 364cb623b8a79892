package io.belfry.member;

import static io.belfry.member.Observer.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.Origin;
import io.belfry.member.format.Problem;
import io.belfry.testkit.Child;
import io.belfry.testkit.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.Watcher;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A member's life while ZooKeeper is healthy. */
class MemberTest {
  private static ZooKeeperServer zooKeeper;
  private static CuratorFramework client;

  private final Observer observer = new Observer(client, "爬虫/" + UUID.randomUUID());

  @BeforeAll
  static void start() throws Exception {
    zooKeeper = new ZooKeeperServer();
    client = zooKeeper.client();
  }

  @AfterAll
  static void stop() throws Exception {
    client.close();
    zooKeeper.close();
  }

  @Test
  void registersUnderAnyNameAndSaysWhereItRuns() throws Exception {
    try (Member member = builder().name("北京/50%@🔔").join()) {
      assertThat(member.awaitRegistered(Child.PATIENCE)).isTrue();

      String node = observer.nodes().get(0);
      assertThat(MemberId.parse(ZKPaths.getNodeFromPath(node)).name()).isEqualTo("北京/50%@🔔");
      long session = client.checkExists().forPath(node).getEphemeralOwner();
      assertThat(node).endsWith("@" + Long.toHexString(session));
      Origin origin = observer.awaitRecord(record -> true).origin();
      assertThat(origin.host()).isNotBlank();
      assertThat(origin.pid()).isEqualTo(ProcessHandle.current().pid());
    }
  }

  @Test
  void writesOneCleanFarewellBeforeItsNodeGoes() throws Exception {
    Member member = builder().join();
    String node = observer.awaitNode();
    List<String> events = new CopyOnWriteArrayList<>();
    client
        .watchers()
        .add()
        .withMode(AddWatchMode.PERSISTENT_RECURSIVE)
        .usingWatcher((Watcher) event -> events.add(event.getType() + " " + event.getPath()))
        .forPath(MemberPaths.ROOT);

    member.leave();
    member.close();

    assertThat(observer.awaitFarewell().clean()).isTrue();
    eventually(() -> events, seen -> seen.contains("NodeDeleted " + node));
    assertThat(events)
        .containsSubsequence("NodeCreated " + observer.farewells().get(0), "NodeDeleted " + node);
  }

  @Test
  void closingWithoutLeavingIsADeathThatALaterLeaveCannotUndo() throws Exception {
    Member member = builder().join();
    observer.awaitNode();

    member.close();
    member.leave();

    assertThat(observer.awaitFarewell())
        .extracting(Farewell::clean, Farewell::reason)
        .containsExactly(false, "closed without leave()");
  }

  @Test
  void reportsAnExitStatusStraightAfterJoining() throws Exception {
    builder().join().exit(3);

    assertThat(observer.awaitFarewell())
        .extracting(Farewell::clean, Farewell::exitStatus)
        .containsExactly(false, 3);
  }

  @Test
  void anInterruptedThreadCanLeaveAndStaysInterrupted() throws Exception {
    Member member = builder().join();
    observer.awaitNode();

    Thread.currentThread().interrupt();
    member.leave();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(observer.farewells()).hasSize(1);
  }

  @Test
  void twoMembersOfOneNameDoNotRemoveEachOther() throws Exception {
    try (Member stays = builder().name("twin").join()) {
      String node = observer.awaitNode();
      Member goes = builder().name(stays.name()).join();
      eventually(observer::nodes, nodes -> nodes.size() == 2);

      goes.leave();

      assertThat(observer.awaitNode()).isEqualTo(node);
    }
  }

  @Test
  void publishesProblemsUntilTheyAreSolved() {
    try (Member member = builder().join()) {
      member.problem("disk", "90% full");
      member.problem("disk", "95% full");
      member.unreachable("probe", "gateways", "gw-2", "No answer");
      var probe = new Problem("probe", "No answer", new Problem.Peer("gateways", "gw-2"));
      assertThat(observer.awaitRecord(record -> record.problems().size() == 2).problems())
          .containsExactly(new Problem("disk", "95% full", null), probe);

      member.solved("disk");
      member.solved("never raised");

      assertThat(observer.awaitRecord(record -> record.problems().size() == 1).problems())
          .containsExactly(probe);
    }
  }

  @Test
  void saysWhenItStallsAndWhenItMovesAgain() {
    Duration limit = Duration.ofMillis(300);
    try (Member member = builder().stallAfter(limit).join()) {
      assertThat(observer.awaitRecord(MemberRecord::stalled).stallAfter()).isEqualTo(limit);

      observer.awaitRecord(
          record -> {
            member.progress();
            return !record.stalled();
          });
    }
  }

  @Test
  void progressCostsNoWrites() throws Exception {
    try (Member member = builder().stallAfter(Duration.ofHours(1)).join()) {
      String node = observer.awaitNode();
      for (int page = 0; page < 100_000; page++) {
        member.progress();
      }
      member.problem("marker", "the only change");
      observer.awaitRecord(record -> !record.problems().isEmpty());

      assertThat(client.checkExists().forPath(node).getVersion()).isEqualTo(1);
    }
  }

  @Test
  void putsBackANodeThatSomeoneDeleted() throws Exception {
    try (Member member = builder().join()) {
      assertThat(member.awaitRegistered(Child.PATIENCE)).isTrue();
      String node = observer.awaitNode();

      client.delete().forPath(node);

      assertThat(observer.awaitNode()).isEqualTo(node);
    }
  }

  @Test
  void refusesWrongSettingsByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Member.builder(" "))
        .withMessageContaining("group");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().name("爬".repeat(86)))
        .withMessageContaining("256 bytes");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().stallAfter(Duration.ZERO))
        .withMessageContaining("stall");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().sessionTimeout(Duration.ofDays(100)))
        .withMessageContaining("session timeout");
    for (String hosts : List.of("", "127.0.0.1:port", "zookeeper://127.0.0.1:1")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> builder().zookeeper(hosts))
          .withMessageContaining("host:2181");
    }
  }

  @Test
  void belfrysClientsReadAListingOfOverAMegabyte() throws Exception {
    for (int i = 0; i < 12; i++) {
      client.create().creatingParentsIfNeeded().forPath("/large/" + i + "x".repeat(100_000));
    }
    try (var own = ZooKeeperClients.builder(zooKeeper.hosts(), Duration.ofSeconds(30)).build()) {
      own.start();
      own.blockUntilConnected();

      assertThat(own.getChildren().forPath("/large").size()).isEqualTo(12);
    }
  }

  private Member.Builder builder() {
    return Member.builder(observer.group())
        .zookeeper(zooKeeper.hosts())
        .sessionTimeout(Duration.ofSeconds(30));
  }
}
