package io.belfry.monitor.decide.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.decide.roster.ReconnectGrace;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeathsTest {
  private static final List<GroupRule> GROUPS =
      List.of(
          new GroupRule("spiders", "/ispider", 0, Duration.ZERO, true, true, false),
          new GroupRule("pods", null, 0, Duration.ZERO, true, true, false),
          new GroupRule("importers", null, 0, Duration.ofMinutes(1), true, false, false));

  private final RecordingChannel recorder = new RecordingChannel();
  private final SimulatedLeader leader =
      new SimulatedLeader(Tuning.DEFAULT, GROUPS, recorder.named("recorder", Route.EVERYTHING));
  private final SimulatedCluster cluster = leader.cluster;

  private List<String> newAlerts() {
    leader.settle();
    return recorder.newAlerts();
  }

  @Test
  void aCleanLeavePagesNobodyAndACrashSaysHowItEnded() {
    List<MemberNode> jobs = leader.joined("jobs/a", "jobs/b", "jobs/c");
    cluster.exit(jobs.get(0), 0);
    cluster.exit(jobs.get(1), 3);

    assertThat(newAlerts()).containsExactly("firing member-down b");
    assertThat(recorder.alerts().get(0).facts())
        .isEqualTo(Facts.NONE.withHost("box").withExitStatus(3).withLeft(1));
  }

  @Test
  void aCrashIsReportedEvenIfItsNodeWasNeverSeen() {
    cluster.exit(cluster.join("jobs/a"), 1);
    assertThat(newAlerts()).containsExactly("firing member-down a");

    cluster.exit(cluster.join("jobs/a"), 0);
    assertThat(newAlerts()).containsExactly("recovered member-down a");
  }

  @Test
  void aSecondSessionOfOneProcessIsNoRestart() {
    MemberNode first = leader.joined("jobs/a").get(0);
    cluster.reconnect(first);
    leader.run(SimulatedLeader.STEP);
    cluster.kill(first);

    assertThat(newAlerts()).isEmpty();
  }

  @Test
  void aFarewellThatComesAfterTheSessionEndedIsNoSecondDeath() {
    List<MemberNode> jobs = leader.joined("jobs/a", "jobs/b");
    jobs.forEach(cluster::kill);
    assertThat(newAlerts()).hasSize(2);

    cluster.exit(jobs.get(0), 0);
    cluster.exit(jobs.get(1), 9);
    assertThat(newAlerts()).containsExactly("closed member-down a");
  }

  @Test
  void eachNewMemberEndsOneDeathOldestFirst() {
    List<MemberNode> spiders = leader.joined("spiders/a", "spiders/b");
    cluster.kill(spiders.get(1));
    leader.settle();
    cluster.kill(spiders.get(0));
    assertThat(newAlerts()).containsExactly("firing member-down b", "firing member-down a");

    cluster.join("spiders/c");
    assertThat(newAlerts()).containsExactly("replaced member-down b");
    assertThat(recorder.alerts().get(2).resolution().newcomer()).isEqualTo("c");
  }

  @Test
  void aRestartUnderANewNameMayJoinBeforeTheOldSessionExpires() {
    List<MemberNode> old = leader.joined("jobs/box-1", "jobs/box-2", "spiders/a");
    leader.run(Duration.ofMinutes(5));
    leader.joined("jobs/box-3", "spiders/b");
    leader.run(Duration.ofSeconds(5));
    old.forEach(cluster::kill);

    assertThat(newAlerts())
        .containsExactly(
            "firing member-down box-1",
            "replaced member-down box-1",
            "firing member-down box-2",
            "firing member-down a",
            "replaced member-down a");
  }

  @Test
  void membersThatStartedTogetherDoNotReplaceEachOther() {
    List<MemberNode> first = leader.joined("jobs/box-1", "spiders/a");
    leader.run(Duration.ofSeconds(3));
    leader.joined("jobs/box-2", "spiders/b");
    first.forEach(cluster::kill);

    assertThat(newAlerts()).containsExactly("firing member-down box-1", "firing member-down a");
  }

  @Test
  void aCleanRestartTakesNoDeadMembersPlace() {
    List<MemberNode> jobs = leader.joined("jobs/a", "jobs/b");
    cluster.kill(jobs.get(0));
    cluster.exit(jobs.get(1), 0);
    leader.settle();
    cluster.join("jobs/b");

    assertThat(newAlerts()).containsExactly("firing member-down a");
  }

  @Test
  void aLongLivedTwinDoesNotPassForARestart() {
    MemberNode first = leader.joined("jobs/a", "jobs/a").get(0);
    leader.run(Duration.ofMinutes(5));
    cluster.kill(first);

    assertThat(newAlerts()).containsExactly("firing member-down a");
  }

  @Test
  void graceHidesOnlyWhatIsResolvedInTime() {
    leader.joined("importers/a", "importers/b").forEach(cluster::kill);
    leader.run(Duration.ofSeconds(50));
    cluster.join("importers/a");
    leader.run(Duration.ofSeconds(5));
    assertThat(recorder.newAlerts()).isEmpty();

    assertThat(newAlerts()).containsExactly("firing member-down b");
  }

  @Test
  void aCrashLoopIsOneAlertThatEndsOnceTheMemberStaysUp() {
    for (int i = 0; i < 20; i++) {
      cluster.exit(leader.joined("jobs/a").get(0), 1);
      leader.settle();
    }
    assertThat(recorder.newAlerts())
        .hasSize(5)
        .endsWith("recovered member-down a", "firing member-flapping a");

    cluster.join("jobs/a");
    leader.run(Duration.ofMinutes(11));
    assertThat(recorder.newAlerts()).containsExactly("recovered member-flapping a");
    assertThat(recorder.alerts().get(5).facts().deaths()).isEqualTo(20);
  }

  @Test
  void aCrashLoopThatStaysDownBecomesADeath() {
    for (int i = 0; i < 3; i++) {
      cluster.exit(leader.joined("jobs/a").get(0), 1);
      leader.settle();
    }
    recorder.newAlerts();
    leader.run(Duration.ofMinutes(11));

    assertThat(recorder.newAlerts())
        .containsExactly("closed member-flapping a", "firing member-down a");
  }

  @Test
  void aCrashLoopUnderDefaultNamesIsOneAlertAndHidesNoNeighbour() {
    MemberNode neighbour = leader.joined("jobs/box-1").get(0);
    leader.run(Duration.ofMinutes(11));
    for (int pid = 2; pid < 12; pid++) {
      cluster.exit(leader.joined("jobs/box-" + pid).get(0), 1);
      leader.settle();
    }
    assertThat(recorder.newAlerts()).hasSize(5).endsWith("firing member-flapping box-*");

    leader.joined("jobs/box-12");
    cluster.kill(neighbour);
    assertThat(newAlerts()).containsExactly("firing member-down box-1");
  }

  @Test
  void theLossOfAHostWithManyWorkersIsNoLoop() {
    leader.joined("jobs/box-1", "jobs/box-2", "jobs/box-3", "jobs/box-4").forEach(cluster::kill);

    assertThat(newAlerts()).hasSize(4).allMatch(line -> line.startsWith("firing member-down"));
  }

  @Test
  void forgettingResolvesADeath() {
    cluster.kill(leader.joined("spiders/a").get(0));
    leader.settle();
    leader.requests.add(
        new LeaderRequest(
            "r", LeaderRequest.Action.FORGET, List.of(recorder.alerts().get(0).id())));

    assertThat(newAlerts()).containsExactly("firing member-down a", "forgotten member-down a");
  }

  @Test
  void afterABriefBreakOnlyItsOwnSessionMayRecreateANode() {
    List<MemberNode> spiders = leader.joined("spiders/a", "spiders/b");
    leader.endLeadership();
    leader.reconnectGrace = ReconnectGrace.NONE.after(false, leader.now);
    cluster.recreate(spiders.get(0));
    cluster.join("spiders/b");

    assertThat(newAlerts()).containsExactly("firing member-down b", "recovered member-down b");
  }

  @Test
  void aPathThatIsNoLongerWatchedIsRemovedWithoutADeath() {
    cluster.kill(leader.joined("spiders/a", "spiders/b").get(0));
    leader.settle();
    var later =
        new SimulatedLeader(
            Tuning.DEFAULT, List.of(), recorder.named("recorder", Route.EVERYTHING));
    later.store.putAll(leader.store);
    later.now = leader.now;
    later.settle();

    assertThat(recorder.newAlerts())
        .containsExactly("firing member-down a", "closed member-down a");
    assertThat(later.stored(MemberInstance.class)).isEmpty();
  }

  @Test
  void endedInstancesAndHistoryAreBounded() {
    for (int i = 0; i < 300; i++) {
      cluster.exit(leader.joined("pods/w" + i).get(0), 1);
    }
    leader.run(Duration.ofMinutes(12));

    assertThat(leader.stored(MemberInstance.class)).isEmpty();
    assertThat(leader.stored(Incident.class)).hasSize(201);
  }

  @Test
  void theReconnectGraceCoversOnlyAnOlderNodeAndOnlyOnce() {
    leader.joined("spiders/old");
    interrupt(true);
    leader.joined("spiders/old", "spiders/new");
    assertThat(newAlerts()).isEmpty();

    interrupt(false);
    leader.joined("spiders/new", "spiders/old");
    assertThat(newAlerts())
        .containsExactlyInAnyOrder(
            "firing member-down new",
            "recovered member-down new",
            "firing member-down old",
            "recovered member-down old");
  }

  @Test
  void briefBreaksDoNotProlongTheGraceOfAnOutage() {
    leader.joined("spiders/a");
    interrupt(true);
    leader.run(Duration.ofSeconds(60));
    interrupt(false);
    leader.run(Duration.ofSeconds(31));
    cluster.join("spiders/a");
    assertThat(newAlerts()).containsExactly("firing member-down a", "recovered member-down a");
  }

  private void interrupt(boolean outage) {
    leader.endLeadership();
    leader.reconnectGrace = leader.reconnectGrace.after(outage, leader.now);
  }

  @Test
  void aFailedRestartLeavesNoDeathOpenOnceTheNextOneWorks() {
    List<MemberNode> killed = leader.joined("jobs/early", "jobs/late");
    cluster.exit(leader.joined("jobs/early").get(0), 1);
    cluster.exit(leader.joined("jobs/late").get(0), 1);
    leader.run(SimulatedLeader.STEP);
    // One is back before its killed instance's session expires, and the other after.
    leader.joined("jobs/early");
    killed.forEach(cluster::kill);
    leader.run(SimulatedLeader.STEP);
    leader.joined("jobs/late");

    assertThat(newAlerts()).filteredOn(line -> line.startsWith("firing member-down")).hasSize(4);
    assertThat(leader.stored(Incident.class)).noneMatch(Incident::unresolved);
  }

  @Test
  void aSessionThatOutlastsTheStartOfACrashLoopAddsNoAlert() {
    MemberNode killed = leader.joined("jobs/a").get(0);
    for (int i = 0; i < 3; i++) {
      cluster.exit(leader.joined("jobs/a").get(0), 1);
      leader.run(SimulatedLeader.STEP);
    }
    leader.joined("jobs/a");
    cluster.kill(killed);
    assertThat(newAlerts())
        .containsExactly(
            "firing member-down a",
            "recovered member-down a",
            "firing member-down a",
            "recovered member-down a",
            "firing member-flapping a");

    leader.run(Duration.ofMinutes(11));
    assertThat(recorder.newAlerts()).containsExactly("recovered member-flapping a");
    assertThat(recorder.alerts().get(5).facts().deaths()).isEqualTo(4);
  }
}
