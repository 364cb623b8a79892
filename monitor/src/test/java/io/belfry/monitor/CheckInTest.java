package io.belfry.monitor;

import static io.belfry.monitor.MonitorFixture.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.Origin;
import io.belfry.member.format.Problem;
import io.belfry.monitor.checkin.CheckInService;
import io.belfry.monitor.state.lease.Lease;
import io.belfry.monitor.state.lease.LeaseId;
import io.belfry.monitor.store.format.RecordType;
import io.belfry.testkit.Relay;
import io.belfry.testkit.ZooKeeperServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two receivers, as behind a load balancer, on a real ZooKeeper. */
class CheckInTest extends MonitorTestBase {
  private static final Duration LONG = Duration.ofMinutes(10);
  private static final LeaseId FIRST = new LeaseId("jobs", "a", "1");
  private static final LeaseId UNNAMED = new LeaseId("jobs", "a", null);
  private static final Farewell CRASH = new Farewell(Origin.UNKNOWN, false, 3, null);
  private static final Farewell CLEAN = new Farewell(Origin.UNKNOWN, true, null, null);
  private static final String DOWN = "firing member-down jobs/a";
  private static final String BACK = "resolved member-down jobs/a";

  private CheckInService one;
  private CheckInService two;

  @BeforeEach
  void start() throws InterruptedException {
    one = receiver("one");
    two = receiver("two");
  }

  private CheckInService receiver(String name) throws InterruptedException {
    return receiver(name, fixture.zookeeper.hosts());
  }

  private CheckInService receiver(String name, String hosts) throws InterruptedException {
    var service =
        new CheckInService(
            fixture.keep(ZooKeeperServer.connect(hosts, 30_000)), name, 3, List.of());
    fixture.keep(service).start();
    until(service::ready);
    return service;
  }

  private static boolean beat(CheckInService at, LeaseId id, Problem... problems) {
    return at.heartbeat(id, LONG, new MemberRecord(Origin.UNKNOWN, null, null, List.of(problems)))
        .join();
  }

  @Test
  void aHeartbeatThatChangesNothingSoonNeedsNoZooKeeper() throws Exception {
    beat(one, FIRST);
    String node = Lease.path("jobs", FIRST.given().orElseThrow());

    until(() -> one.heartbeat(FIRST, LONG, MemberRecord.UNKNOWN).isDone());
    beat(two, FIRST);

    assertThat(fixture.plain.checkExists().forPath(node).getVersion()).isZero();
  }

  @Test
  void aReceiverWritesAgainWhatAnotherHasOverwritten() throws Exception {
    fixture.monitor("m");
    var problem = new Problem("proxy", "The pool is empty", null);
    beat(one, FIRST, problem);
    fixture.awaitMember("problem jobs/a");
    beat(one, FIRST, problem);
    beat(two, FIRST);
    fixture.awaitMember("up jobs/a");

    until(() -> beat(one, FIRST, problem) && fixture.members().contains("problem jobs/a"));
  }

  @Test
  void afterItsFarewellAProcessIsIgnoredWithOrWithoutAMonitor() throws Exception {
    beat(one, FIRST);
    assertThat(two.farewell(FIRST, CRASH).join()).isTrue();
    assertThat(beat(two, FIRST)).isFalse();
    assertThat(one.farewell(FIRST, CRASH).join()).isFalse();

    fixture.monitor("m");
    hook.awaitAlert(DOWN);
    until(() -> !beat(one, FIRST));
    assertThat(two.farewell(FIRST, CLEAN).join()).isFalse();

    assertThat(fixture.allAlerts()).containsExactly(DOWN);
  }

  @Test
  void withoutAProcessEachRunIsOneMemberAtEveryReceiver() throws Exception {
    fixture.monitor("m");
    Stream.of(one, two, one, two)
        .map(at -> at.heartbeat(UNNAMED, LONG, MemberRecord.UNKNOWN))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(fixture.plain.getChildren().forPath(MemberPaths.members("jobs"))).hasSize(1);

    two.farewell(UNNAMED, CLEAN).join();
    assertThat(beat(two, UNNAMED)).isTrue();
    one.farewell(UNNAMED, CRASH).join();
    hook.awaitAlert(DOWN);
    one.heartbeat(UNNAMED, Duration.ofSeconds(2), MemberRecord.UNKNOWN).join();

    until(() -> hook.story().equals(List.of(DOWN, BACK, DOWN)));
    assertThat(fixture.plain.getChildren().forPath(RecordType.PROCESSES.folder())).isEmpty();
  }

  @Test
  void aProcessThatWasOnlyCutOffComesBack() throws Exception {
    fixture.monitor("m");
    Duration timeout = Duration.ofSeconds(2);
    one.heartbeat(FIRST, timeout, MemberRecord.UNKNOWN).join();
    one.heartbeat(FIRST, timeout, MemberRecord.UNKNOWN).join();
    hook.awaitAlert(DOWN);

    until(
        () ->
            one.heartbeat(FIRST, timeout, MemberRecord.UNKNOWN).join()
                && hook.story().contains(BACK));
  }

  @Test
  void aReceiverWhoseZooKeeperIsSlowHidesNoDeath() throws Exception {
    Relay relay = fixture.relay();
    receiver("slow", relay.address());
    fixture.monitor("m");
    relay.slow(Duration.ofMillis(700));

    one.heartbeat(FIRST, Duration.ofSeconds(2), MemberRecord.UNKNOWN).join();

    hook.awaitAlert(DOWN);
    relay.slow(Duration.ZERO);
  }

  @Test
  void aFullGroupRefusesOnlyNewcomers() {
    Stream.of("1", "2", "3").forEach(process -> beat(one, new LeaseId("jobs", "a", process)));

    assertThatThrownBy(() -> beat(two, UNNAMED)).hasMessageContaining("limits.members-per-group");
    assertThat(beat(two, FIRST, new Problem("disk", "Full", null))).isTrue();
  }

  @Test
  void withoutZooKeeperNothingIsTakenButTheMemberIsHeard() throws Exception {
    fixture.zookeeper.stop();
    until(() -> !one.ready());

    assertThatThrownBy(() -> beat(one, FIRST)).hasMessageContaining("ZooKeeper");
    assertThatThrownBy(() -> one.farewell(FIRST, CRASH).join()).hasMessageContaining("ZooKeeper");
    assertThat(one.silenceMillis(FIRST.key())).isNotNegative();
  }
}
