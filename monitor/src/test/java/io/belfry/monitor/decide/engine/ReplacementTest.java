package io.belfry.monitor.decide.engine;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.decide.roster.ReconnectGrace;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What ends a death, and what does not. */
class ReplacementTest {
  private static final List<GroupRule> GROUPS =
      List.of(
          GroupRule.plain("spiders", "/ispider"),
          new GroupRule("dubbo", "/dubbo", 0, ofSeconds(90), true, true, false),
          new GroupRule("pods", null, 0, Duration.ZERO, true, true, false),
          new GroupRule("daemons", null, 0, ofMinutes(1), true, false, true),
          new GroupRule("web", null, 0, ofMinutes(1), true, true, true));

  private final RecordingChannel recorder = new RecordingChannel();
  private final SimulatedLeader leader = leader(recorder);
  private final SimulatedCluster cluster = leader.cluster;

  private static SimulatedLeader leader(RecordingChannel recorder) {
    var leader =
        new SimulatedLeader(Tuning.DEFAULT, GROUPS, recorder.named("recorder", Route.EVERYTHING));
    leader.cluster.sessionTimeout = ofSeconds(6);
    return leader;
  }

  private List<String> newAlerts() {
    leader.settle();
    return recorder.newAlerts();
  }

  private static List<String> dead(SimulatedLeader leader) {
    leader.run(ofSeconds(11));
    return leader.stored(Incident.class).stream()
        .filter(incident -> incident.unresolved() && incident.memberDead())
        .map(incident -> incident.alert().member())
        .toList();
  }

  private List<MemberNode> running(String... members) {
    List<MemberNode> nodes = leader.joined(members);
    leader.run(ofMinutes(15));
    return nodes;
  }

  @Test
  void outsideAPoolAnotherNameEndsNoDeathWhetherItJoinsBeforeOrAfter() {
    List<MemberNode> old = running("jobs/crawler", "spiders/a");
    leader.joined("jobs/early", "spiders/early");
    old.forEach(cluster::kill);
    leader.joined("jobs/backfill", "jobs/box-9", "spiders/b");
    assertThat(newAlerts()).containsExactly("firing member-down crawler", "firing member-down a");
  }

  @Test
  void jobsThatCrashUnderASilenceAreAllReportedAtItsEnd() {
    leader.silence("jobs", null, ofMinutes(5));
    cluster.exit(leader.joined("jobs/a").get(0), 1);
    cluster.exit(leader.joined("jobs/b").get(0), 1);
    cluster.exit(leader.joined("jobs/c").get(0), 0);
    leader.run(ofMinutes(5));
    assertThat(newAlerts()).containsExactly("firing member-down a", "firing member-down b");
  }

  @Test
  void aDefaultNameIsReplacedOnlyByADefaultNameOnItsHost() {
    running("jobs/box-1", "jobs/box-2").forEach(cluster::kill);
    leader.run(ofMinutes(15));
    leader.endLeadership();
    cluster.joinOn("other", "jobs/other-3");
    cluster.join("jobs/named");
    assertThat(dead(leader)).hasSize(2);
    newAlerts();
    cluster.join("jobs/box-4");
    assertThat(newAlerts()).containsExactly("replaced member-down box-2");
  }

  @Test
  void oneReturnEndsOneOfTheDeathsOfASharedNameAndThatOfItsHostFirst() {
    List<MemberNode> twins =
        List.of(cluster.joinOn("h1", "jobs/w"), cluster.joinOn("h2", "jobs/w"));
    leader.settle();
    twins.forEach(cluster::kill);
    leader.settle();
    cluster.joinOn("h1", "jobs/w");
    assertThat(dead(leader)).containsExactly("w");
    assertThat(recorder.alerts().get(2).facts().host()).isEqualTo("h1");
  }

  @Test
  void aTwinThatJoinedBeforeACrashOrASessionBeforeALossIsNoReturn() {
    List<MemberNode> old = running("jobs/crashes", "jobs/killed");
    leader.joined("jobs/crashes", "jobs/killed");
    cluster.exit(old.get(0), 1);
    leader.run(ofSeconds(15));
    cluster.kill(old.get(1));
    assertThat(dead(leader)).containsExactlyInAnyOrder("crashes", "killed");
  }

  @Test
  void oneThatJoinedBeforeACrashIsNoReturnEvenIfNoMonitorSawTheOrder() {
    List<MemberNode> old = running("jobs/box-1", "jobs/w");
    cluster.join("jobs/box-2");
    old.forEach(member -> cluster.exit(member, 1));
    cluster.join("jobs/w");
    leader.restart(ofMinutes(5));
    assertThat(dead(leader)).containsExactly("box-1");
  }

  @Test
  void twinsThatAreLostTogetherJustAfterTheirStartAllStayDead() {
    leader.joined("jobs/w", "jobs/w", "jobs/w").forEach(cluster::kill);
    assertThat(dead(leader)).hasSize(3);
  }

  @Test
  void aCrashLoopHidesNoDeathOfThoseWhoShareItsName() {
    List<MemberNode> steady = running("jobs/w", "jobs/w");
    for (int i = 0; i < 4; i++) {
      cluster.exit(leader.joined("jobs/w").get(0), 1);
      leader.settle();
    }
    steady.forEach(cluster::kill);
    leader.settle();
    cluster.join("jobs/w");
    leader.run(ofMinutes(11));
    assertThat(dead(leader)).hasSize(2);
  }

  @Test
  void theOpenDeathsOfASharedNameAreAlwaysAsManyAsAreMissing() {
    for (int seed = 0; seed < 12; seed++) {
      var random = new Random(seed);
      SimulatedLeader run = leader(new RecordingChannel());
      List<MemberNode> alive = new ArrayList<>(run.joined("jobs/w", "jobs/w", "jobs/w", "jobs/w"));
      run.settle();
      for (int i = 0; i < 25; i++) {
        int choice = random.nextInt(4);
        if (alive.isEmpty() || (choice == 0 && alive.size() < 4)) {
          alive.add(run.cluster.join("jobs/w"));
        } else {
          MemberNode victim = alive.remove(random.nextInt(alive.size()));
          if (choice == 1) {
            alive.addAll(run.joined("jobs/w"));
          }
          if (choice == 2) {
            run.cluster.exit(victim, 1);
          } else {
            run.cluster.kill(victim);
          }
        }
        if (random.nextInt(4) == 0) {
          run.endLeadership();
        }
        assertThat(dead(run)).as("seed %d, step %d", seed, i).hasSize(4 - alive.size());
      }
    }
  }

  @Test
  void aRestartIsRecognisedHoweverLongNobodyWatchedBeforeTheDeathShowed() {
    MemberNode killed = running("jobs/w").get(0);
    leader.joined("jobs/w");
    leader.restart(ofHours(3));
    leader.run(ofSeconds(6));
    cluster.kill(killed);
    assertThat(newAlerts()).containsExactly("firing member-down w", "recovered member-down w");
  }

  @Test
  void aRestartIsRecognisedHoweverLongItsSessionIs() {
    cluster.sessionTimeout = ofMinutes(10);
    MemberNode killed = running("jobs/w").get(0);
    leader.joined("jobs/w");
    leader.run(ofMinutes(10));
    cluster.kill(killed);
    assertThat(newAlerts()).containsExactly("firing member-down w", "recovered member-down w");
  }

  @Test
  void inAPoolANewNameReplacesOneMember() {
    running("pods/a", "pods/b").forEach(cluster::kill);
    leader.joined("pods/c");
    assertThat(dead(leader)).containsExactly("b");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 30, 110})
  void aBlueGreenDeployInAPoolPagesNobody(int minutesOfOverlap) {
    List<MemberNode> blue = running("dubbo/b1", "dubbo/b2", "dubbo/b3");
    List<MemberNode> green = leader.joined("dubbo/g1", "dubbo/g2", "dubbo/g3");
    leader.run(ofMinutes(minutesOfOverlap));
    leader.restart(Duration.ZERO);
    for (MemberNode old : blue) {
      cluster.kill(old);
      leader.run(ofSeconds(20));
    }
    leader.run(ofMinutes(5));
    assertThat(recorder.newAlerts()).isEmpty();

    cluster.kill(green.get(0));
    leader.run(ofMinutes(2));
    assertThat(recorder.newAlerts()).containsExactly("firing member-down g1");
  }

  @Test
  void aSlowRollingDeployInAPoolPagesNobody() {
    for (MemberNode old : running("dubbo/b1", "dubbo/b2", "dubbo/b3")) {
      leader.joined("dubbo/new-" + old.name());
      leader.run(ofMinutes(4));
      cluster.kill(old);
      leader.run(ofSeconds(10));
    }
    leader.run(ofMinutes(5));
    assertThat(recorder.newAlerts()).isEmpty();
  }

  @Test
  void aDeployThatBringsTooFewLeavesADeath() {
    List<MemberNode> blue = running("dubbo/b1", "dubbo/b2");
    running("dubbo/g1");
    blue.forEach(cluster::kill);
    assertThat(dead(leader)).hasSize(1);
  }

  @Test
  void aPoolThatHasGrownStillReportsADeath() {
    List<MemberNode> old = running("dubbo/a", "dubbo/b", "pods/p");
    running("dubbo/c", "pods/q");
    cluster.kill(old.get(0));
    cluster.kill(old.get(2));
    assertThat(dead(leader)).containsExactlyInAnyOrder("a", "p");
  }

  @Test
  void aMemberThatJoinedHoursAgoIsNoPartOfADeploy() {
    MemberNode old = running("dubbo/a").get(0);
    leader.joined("dubbo/b");
    leader.run(ofHours(3));
    cluster.kill(old);
    assertThat(dead(leader)).containsExactly("a");
  }

  @Test
  void nodesThatWereMadeAgainAfterAnOutageAreNoDeploy() {
    List<MemberNode> fleet = running("dubbo/a", "dubbo/b");
    leader.endLeadership();
    leader.reconnectGrace = ReconnectGrace.NONE.after(true, leader.now);
    cluster.recreate(fleet.get(1));
    leader.run(ofMinutes(5));
    cluster.kill(fleet.get(0));
    assertThat(dead(leader)).containsExactly("a");
  }

  @Test
  void alwaysReportsACleanLeaveThatOutlastsTheGrace() {
    running("daemons/a", "daemons/b").forEach(member -> cluster.exit(member, 0));
    leader.run(ofSeconds(50));
    leader.joined("daemons/a", "daemons/unrelated");
    assertThat(recorder.newAlerts()).isEmpty();
    assertThat(newAlerts()).containsExactly("firing member-down b");
    assertThat(recorder.alerts().get(0).facts().detail()).contains("left cleanly");
    cluster.join("daemons/b");
    assertThat(newAlerts()).containsExactly("recovered member-down b");
  }

  @Test
  void alwaysTakesCleanRestartsForNoCrashLoop() {
    for (int i = 0; i < 5; i++) {
      cluster.exit(leader.joined("daemons/a").get(0), 0);
      leader.run(ofSeconds(5));
    }
    leader.joined("daemons/a");
    leader.run(ofMinutes(5));
    assertThat(recorder.newAlerts()).isEmpty();
  }

  @Test
  void alwaysKeepsADeathOpenThatTurnsOutToBeACleanLeave() {
    MemberNode member = running("daemons/a").get(0);
    cluster.kill(member);
    leader.run(ofMinutes(2));
    cluster.exit(member, 0);
    assertThat(dead(leader)).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 240})
  void alwaysLetsAPoolStartItsNewMembersFirst(int secondsOfOverlap) {
    List<MemberNode> old = running("web/a", "web/b");
    leader.joined("web/c", "web/d");
    leader.run(ofSeconds(secondsOfOverlap));
    old.forEach(member -> cluster.exit(member, 0));
    leader.run(ofMinutes(5));
    assertThat(recorder.newAlerts()).isEmpty();
  }

  @Test
  void aLateFarewellIsDatedBackAndItsRestartMayHaveRegisteredFirst() {
    MemberNode failed = cluster.unregistered("jobs/a", "box");
    leader.joined("jobs/a");
    Instant now = leader.now;
    cluster.exitLate(failed, 1, ofMinutes(4), ofSeconds(1));
    assertThat(newAlerts()).containsExactly("firing member-down a", "recovered member-down a");
    assertThat(recorder.alerts().get(0).since()).isEqualTo(now.minus(ofMinutes(4)));
  }

  @Test
  void aJobThatRanBesideAFailedOneIsNotItsReturn() {
    MemberNode good = running("jobs/box-1").get(0);
    cluster.exitLate(good, 0, ofMinutes(1), ofMinutes(14));
    cluster.exitLate(cluster.unregistered("jobs/box-2", "box"), 1, ofMinutes(3), ofSeconds(1));
    leader.run(SimulatedLeader.STEP);
    cluster.exitLate(cluster.unregistered("jobs/box-3", "box"), 0, ofMinutes(2), ofMinutes(2));
    assertThat(newAlerts()).containsExactly("firing member-down box-2");
  }

  @Test
  void inWhateverOrderLateFarewellsComeTheLastRunDecides() {
    for (int seed = 0; seed < 60; seed++) {
      var random = new Random(seed);
      SimulatedLeader run = leader(new RecordingChannel());
      List<Integer> statuses = random.ints(4, 0, 2).boxed().toList();
      List<Integer> order = new ArrayList<>(List.of(0, 1, 2, 3));
      Collections.shuffle(order, random);
      for (int index : order) {
        MemberNode job = run.cluster.unregistered("jobs/a", "box");
        run.cluster.exitLate(job, statuses.get(index), ofMinutes(4L - index), ofSeconds(10));
        run.run(SimulatedLeader.STEP.multipliedBy(random.nextInt(2)));
      }
      assertThat(dead(run)).as("%s in the order %s", statuses, order).hasSize(statuses.get(3));
    }
  }
}
