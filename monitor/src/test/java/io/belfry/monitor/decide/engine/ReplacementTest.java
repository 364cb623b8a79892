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

  private final RecordingChannel tape = new RecordingChannel();
  private final SimulatedLeader scene = scene(tape);
  private final SimulatedCluster world = scene.world;

  private static SimulatedLeader scene(RecordingChannel tape) {
    var scene = new SimulatedLeader(Tuning.DEFAULT, GROUPS, tape.named("tape", Route.EVERYTHING));
    scene.world.sessionTimeout = ofSeconds(6);
    return scene;
  }

  private List<String> news() {
    scene.settle();
    return tape.news();
  }

  private static List<String> dead(SimulatedLeader scene) {
    scene.run(ofSeconds(11));
    return scene.stored(Incident.class).stream()
        .filter(incident -> incident.unresolved() && incident.vacant())
        .map(incident -> incident.alert().member())
        .toList();
  }

  private List<MemberNode> running(String... members) {
    List<MemberNode> sightings = scene.joined(members);
    scene.run(ofMinutes(15));
    return sightings;
  }

  @Test
  void outsideAPoolAnotherNameEndsNoDeathWhetherItJoinsBeforeOrAfter() {
    List<MemberNode> old = running("jobs/crawler", "spiders/a");
    scene.joined("jobs/early", "spiders/early");
    old.forEach(world::kill);
    scene.joined("jobs/backfill", "jobs/box-9", "spiders/b");
    assertThat(news()).containsExactly("firing member-down crawler", "firing member-down a");
  }

  @Test
  void jobsThatCrashUnderASilenceAreAllToldAtItsEnd() {
    scene.silence("jobs", null, ofMinutes(5));
    world.exit(scene.joined("jobs/a").get(0), 1);
    world.exit(scene.joined("jobs/b").get(0), 1);
    world.exit(scene.joined("jobs/c").get(0), 0);
    scene.run(ofMinutes(5));
    assertThat(news()).containsExactly("firing member-down a", "firing member-down b");
  }

  @Test
  void aDefaultNameIsReplacedOnlyByADefaultNameOnItsHost() {
    running("jobs/box-1", "jobs/box-2").forEach(world::kill);
    scene.run(ofMinutes(15));
    scene.endTerm();
    world.joinOn("other", "jobs/other-3");
    world.join("jobs/named");
    assertThat(dead(scene)).hasSize(2);
    news();
    world.join("jobs/box-4");
    assertThat(news()).containsExactly("replaced member-down box-2");
  }

  @Test
  void oneReturnEndsOneOfTheDeathsOfASharedNameAndThatOfItsHostFirst() {
    List<MemberNode> twins = List.of(world.joinOn("h1", "jobs/w"), world.joinOn("h2", "jobs/w"));
    scene.settle();
    twins.forEach(world::kill);
    scene.settle();
    world.joinOn("h1", "jobs/w");
    assertThat(dead(scene)).containsExactly("w");
    assertThat(tape.alerts().get(2).facts().host()).isEqualTo("h1");
  }

  @Test
  void aTwinThatJoinedBeforeACrashOrASessionBeforeALossIsNoReturn() {
    List<MemberNode> old = running("jobs/crashes", "jobs/killed");
    scene.joined("jobs/crashes", "jobs/killed");
    world.exit(old.get(0), 1);
    scene.run(ofSeconds(15));
    world.kill(old.get(1));
    assertThat(dead(scene)).containsExactlyInAnyOrder("crashes", "killed");
  }

  @Test
  void oneThatJoinedBeforeACrashIsNoReturnEvenIfNoMonitorSawTheOrder() {
    List<MemberNode> old = running("jobs/box-1", "jobs/w");
    world.join("jobs/box-2");
    old.forEach(member -> world.exit(member, 1));
    world.join("jobs/w");
    scene.restart(ofMinutes(5));
    assertThat(dead(scene)).containsExactly("box-1");
  }

  @Test
  void twinsThatAreLostTogetherJustAfterTheirStartAllStayDead() {
    scene.joined("jobs/w", "jobs/w", "jobs/w").forEach(world::kill);
    assertThat(dead(scene)).hasSize(3);
  }

  @Test
  void aCrashLoopHidesNoDeathOfThoseWhoShareItsName() {
    List<MemberNode> steady = running("jobs/w", "jobs/w");
    for (int i = 0; i < 4; i++) {
      world.exit(scene.joined("jobs/w").get(0), 1);
      scene.settle();
    }
    steady.forEach(world::kill);
    scene.settle();
    world.join("jobs/w");
    scene.run(ofMinutes(11));
    assertThat(dead(scene)).hasSize(2);
  }

  @Test
  void theOpenDeathsOfASharedNameAreAlwaysAsManyAsAreMissing() {
    for (int seed = 0; seed < 12; seed++) {
      var random = new Random(seed);
      SimulatedLeader run = scene(new RecordingChannel());
      List<MemberNode> alive = new ArrayList<>(run.joined("jobs/w", "jobs/w", "jobs/w", "jobs/w"));
      run.settle();
      for (int i = 0; i < 25; i++) {
        int choice = random.nextInt(4);
        if (alive.isEmpty() || (choice == 0 && alive.size() < 4)) {
          alive.add(run.world.join("jobs/w"));
        } else {
          MemberNode victim = alive.remove(random.nextInt(alive.size()));
          if (choice == 1) {
            alive.addAll(run.joined("jobs/w"));
          }
          if (choice == 2) {
            run.world.exit(victim, 1);
          } else {
            run.world.kill(victim);
          }
        }
        if (random.nextInt(4) == 0) {
          run.endTerm();
        }
        assertThat(dead(run)).as("seed %d, step %d", seed, i).hasSize(4 - alive.size());
      }
    }
  }

  @Test
  void aRestartIsRecognisedHoweverLongNobodyWatchedBeforeTheDeathShowed() {
    MemberNode killed = running("jobs/w").get(0);
    scene.joined("jobs/w");
    scene.restart(ofHours(3));
    scene.run(ofSeconds(6));
    world.kill(killed);
    assertThat(news()).containsExactly("firing member-down w", "recovered member-down w");
  }

  @Test
  void aRestartIsRecognisedHoweverLongItsSessionIs() {
    world.sessionTimeout = ofMinutes(10);
    MemberNode killed = running("jobs/w").get(0);
    scene.joined("jobs/w");
    scene.run(ofMinutes(10));
    world.kill(killed);
    assertThat(news()).containsExactly("firing member-down w", "recovered member-down w");
  }

  @Test
  void inAPoolANamedNewcomerTakesOnePlace() {
    running("pods/a", "pods/b").forEach(world::kill);
    scene.joined("pods/c");
    assertThat(dead(scene)).containsExactly("b");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 30, 110})
  void aBlueGreenDeployInAPoolPagesNobody(int minutesOfOverlap) {
    List<MemberNode> blue = running("dubbo/b1", "dubbo/b2", "dubbo/b3");
    List<MemberNode> green = scene.joined("dubbo/g1", "dubbo/g2", "dubbo/g3");
    scene.run(ofMinutes(minutesOfOverlap));
    scene.restart(Duration.ZERO);
    for (MemberNode old : blue) {
      world.kill(old);
      scene.run(ofSeconds(20));
    }
    scene.run(ofMinutes(5));
    assertThat(tape.news()).isEmpty();

    world.kill(green.get(0));
    scene.run(ofMinutes(2));
    assertThat(tape.news()).containsExactly("firing member-down g1");
  }

  @Test
  void aSlowRollingDeployInAPoolPagesNobody() {
    for (MemberNode old : running("dubbo/b1", "dubbo/b2", "dubbo/b3")) {
      scene.joined("dubbo/new-" + old.name());
      scene.run(ofMinutes(4));
      world.kill(old);
      scene.run(ofSeconds(10));
    }
    scene.run(ofMinutes(5));
    assertThat(tape.news()).isEmpty();
  }

  @Test
  void aDeployThatBringsTooFewLeavesADeath() {
    List<MemberNode> blue = running("dubbo/b1", "dubbo/b2");
    running("dubbo/g1");
    blue.forEach(world::kill);
    assertThat(dead(scene)).hasSize(1);
  }

  @Test
  void aPoolThatHasGrownStillReportsADeath() {
    List<MemberNode> old = running("dubbo/a", "dubbo/b", "pods/p");
    running("dubbo/c", "pods/q");
    world.kill(old.get(0));
    world.kill(old.get(2));
    assertThat(dead(scene)).containsExactlyInAnyOrder("a", "p");
  }

  @Test
  void aMemberThatJoinedHoursAgoIsNoPartOfADeploy() {
    MemberNode old = running("dubbo/a").get(0);
    scene.joined("dubbo/b");
    scene.run(ofHours(3));
    world.kill(old);
    assertThat(dead(scene)).containsExactly("a");
  }

  @Test
  void nodesThatWereMadeAgainAfterAnOutageAreNoDeploy() {
    List<MemberNode> fleet = running("dubbo/a", "dubbo/b");
    scene.endTerm();
    scene.leniency = ReconnectGrace.NONE.after(true, scene.now);
    world.recreate(fleet.get(1));
    scene.run(ofMinutes(5));
    world.kill(fleet.get(0));
    assertThat(dead(scene)).containsExactly("a");
  }

  @Test
  void alwaysReportsACleanLeaveThatOutlastsTheGrace() {
    running("daemons/a", "daemons/b").forEach(member -> world.exit(member, 0));
    scene.run(ofSeconds(50));
    scene.joined("daemons/a", "daemons/unrelated");
    assertThat(tape.news()).isEmpty();
    assertThat(news()).containsExactly("firing member-down b");
    assertThat(tape.alerts().get(0).facts().detail()).contains("left cleanly");
    world.join("daemons/b");
    assertThat(news()).containsExactly("recovered member-down b");
  }

  @Test
  void alwaysTakesCleanRestartsForNoCrashLoop() {
    for (int i = 0; i < 5; i++) {
      world.exit(scene.joined("daemons/a").get(0), 0);
      scene.run(ofSeconds(5));
    }
    scene.joined("daemons/a");
    scene.run(ofMinutes(5));
    assertThat(tape.news()).isEmpty();
  }

  @Test
  void alwaysKeepsADeathOpenThatTurnsOutToBeACleanLeave() {
    MemberNode member = running("daemons/a").get(0);
    world.kill(member);
    scene.run(ofMinutes(2));
    world.exit(member, 0);
    assertThat(dead(scene)).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 240})
  void alwaysLetsAPoolStartItsNewMembersFirst(int secondsOfOverlap) {
    List<MemberNode> old = running("web/a", "web/b");
    scene.joined("web/c", "web/d");
    scene.run(ofSeconds(secondsOfOverlap));
    old.forEach(member -> world.exit(member, 0));
    scene.run(ofMinutes(5));
    assertThat(tape.news()).isEmpty();
  }

  @Test
  void aLateFarewellIsDatedBackAndItsRestartMayHaveRegisteredFirst() {
    MemberNode failed = world.unregistered("jobs/a", "box");
    scene.joined("jobs/a");
    Instant now = scene.now;
    world.exitLate(failed, 1, ofMinutes(4), ofSeconds(1));
    assertThat(news()).containsExactly("firing member-down a", "recovered member-down a");
    assertThat(tape.alerts().get(0).since()).isEqualTo(now.minus(ofMinutes(4)));
  }

  @Test
  void aJobThatRanBesideAFailedOneIsNotItsReturn() {
    MemberNode good = running("jobs/box-1").get(0);
    world.exitLate(good, 0, ofMinutes(1), ofMinutes(14));
    world.exitLate(world.unregistered("jobs/box-2", "box"), 1, ofMinutes(3), ofSeconds(1));
    scene.run(SimulatedLeader.STEP);
    world.exitLate(world.unregistered("jobs/box-3", "box"), 0, ofMinutes(2), ofMinutes(2));
    assertThat(news()).containsExactly("firing member-down box-2");
  }

  @Test
  void inWhateverOrderLateFarewellsComeTheLastRunDecides() {
    for (int seed = 0; seed < 60; seed++) {
      var random = new Random(seed);
      SimulatedLeader run = scene(new RecordingChannel());
      List<Integer> statuses = random.ints(4, 0, 2).boxed().toList();
      List<Integer> order = new ArrayList<>(List.of(0, 1, 2, 3));
      Collections.shuffle(order, random);
      for (int life : order) {
        MemberNode job = run.world.unregistered("jobs/a", "box");
        run.world.exitLate(job, statuses.get(life), ofMinutes(4L - life), ofSeconds(10));
        run.run(SimulatedLeader.STEP.multipliedBy(random.nextInt(2)));
      }
      assertThat(dead(run)).as("%s in the order %s", statuses, order).hasSize(statuses.get(3));
    }
  }
}
