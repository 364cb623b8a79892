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

  private final RecordingChannel tape = new RecordingChannel();
  private final SimulatedLeader scene =
      new SimulatedLeader(Tuning.DEFAULT, GROUPS, tape.named("tape", Route.EVERYTHING));
  private final SimulatedCluster world = scene.world;

  private List<String> news() {
    scene.settle();
    return tape.news();
  }

  @Test
  void aCleanLeavePagesNobodyAndACrashSaysHowItEnded() {
    List<MemberNode> jobs = scene.joined("jobs/a", "jobs/b", "jobs/c");
    world.exit(jobs.get(0), 0);
    world.exit(jobs.get(1), 3);

    assertThat(news()).containsExactly("firing member-down b");
    assertThat(tape.alerts().get(0).facts())
        .isEqualTo(Facts.NONE.withHost("box").withExitStatus(3).withLeft(1));
  }

  @Test
  void aCrashIsReportedEvenIfItsNodeWasNeverSeen() {
    world.exit(world.join("jobs/a"), 1);
    assertThat(news()).containsExactly("firing member-down a");

    world.exit(world.join("jobs/a"), 0);
    assertThat(news()).containsExactly("recovered member-down a");
  }

  @Test
  void aSecondSessionOfOneProcessIsNoRestart() {
    MemberNode first = scene.joined("jobs/a").get(0);
    world.reconnect(first);
    scene.run(SimulatedLeader.STEP);
    world.kill(first);

    assertThat(news()).isEmpty();
  }

  @Test
  void aFarewellThatComesAfterTheSessionEndedIsNoSecondDeath() {
    List<MemberNode> jobs = scene.joined("jobs/a", "jobs/b");
    jobs.forEach(world::kill);
    assertThat(news()).hasSize(2);

    world.exit(jobs.get(0), 0);
    world.exit(jobs.get(1), 9);
    assertThat(news()).containsExactly("closed member-down a");
  }

  @Test
  void eachNewcomerEndsOneDeathOldestFirst() {
    List<MemberNode> spiders = scene.joined("spiders/a", "spiders/b");
    world.kill(spiders.get(1));
    scene.settle();
    world.kill(spiders.get(0));
    assertThat(news()).containsExactly("firing member-down b", "firing member-down a");

    world.join("spiders/c");
    assertThat(news()).containsExactly("replaced member-down b");
    assertThat(tape.alerts().get(2).resolution().newcomer()).isEqualTo("c");
  }

  @Test
  void aRestartUnderANewNameMayJoinBeforeTheOldSessionExpires() {
    List<MemberNode> old = scene.joined("jobs/box-1", "jobs/box-2", "spiders/a");
    scene.run(Duration.ofMinutes(5));
    scene.joined("jobs/box-3", "spiders/b");
    scene.run(Duration.ofSeconds(5));
    old.forEach(world::kill);

    assertThat(news())
        .containsExactly(
            "firing member-down box-1",
            "replaced member-down box-1",
            "firing member-down box-2",
            "firing member-down a",
            "replaced member-down a");
  }

  @Test
  void membersThatStartedTogetherDoNotReplaceEachOther() {
    List<MemberNode> first = scene.joined("jobs/box-1", "spiders/a");
    scene.run(Duration.ofSeconds(3));
    scene.joined("jobs/box-2", "spiders/b");
    first.forEach(world::kill);

    assertThat(news()).containsExactly("firing member-down box-1", "firing member-down a");
  }

  @Test
  void aCleanRestartTakesNoDeadMembersPlace() {
    List<MemberNode> jobs = scene.joined("jobs/a", "jobs/b");
    world.kill(jobs.get(0));
    world.exit(jobs.get(1), 0);
    scene.settle();
    world.join("jobs/b");

    assertThat(news()).containsExactly("firing member-down a");
  }

  @Test
  void aLongLivedTwinDoesNotPassForARestart() {
    MemberNode first = scene.joined("jobs/a", "jobs/a").get(0);
    scene.run(Duration.ofMinutes(5));
    world.kill(first);

    assertThat(news()).containsExactly("firing member-down a");
  }

  @Test
  void graceForgivesOnlyWhatIsMendedInTime() {
    scene.joined("importers/a", "importers/b").forEach(world::kill);
    scene.run(Duration.ofSeconds(50));
    world.join("importers/a");
    scene.run(Duration.ofSeconds(5));
    assertThat(tape.news()).isEmpty();

    assertThat(news()).containsExactly("firing member-down b");
  }

  @Test
  void aCrashLoopIsOneAlertThatEndsOnceTheMemberStaysUp() {
    for (int i = 0; i < 20; i++) {
      world.exit(scene.joined("jobs/a").get(0), 1);
      scene.settle();
    }
    assertThat(tape.news())
        .hasSize(5)
        .endsWith("recovered member-down a", "firing member-flapping a");

    world.join("jobs/a");
    scene.run(Duration.ofMinutes(11));
    assertThat(tape.news()).containsExactly("recovered member-flapping a");
    assertThat(tape.alerts().get(5).facts().deaths()).isEqualTo(20);
  }

  @Test
  void aCrashLoopThatStaysDownBecomesADeath() {
    for (int i = 0; i < 3; i++) {
      world.exit(scene.joined("jobs/a").get(0), 1);
      scene.settle();
    }
    tape.news();
    scene.run(Duration.ofMinutes(11));

    assertThat(tape.news()).containsExactly("closed member-flapping a", "firing member-down a");
  }

  @Test
  void aCrashLoopUnderDefaultNamesIsOneAlertAndHidesNoNeighbour() {
    MemberNode neighbour = scene.joined("jobs/box-1").get(0);
    scene.run(Duration.ofMinutes(11));
    for (int pid = 2; pid < 12; pid++) {
      world.exit(scene.joined("jobs/box-" + pid).get(0), 1);
      scene.settle();
    }
    assertThat(tape.news()).hasSize(5).endsWith("firing member-flapping box-*");

    scene.joined("jobs/box-12");
    world.kill(neighbour);
    assertThat(news()).containsExactly("firing member-down box-1");
  }

  @Test
  void theLossOfAHostWithManyWorkersIsNoLoop() {
    scene.joined("jobs/box-1", "jobs/box-2", "jobs/box-3", "jobs/box-4").forEach(world::kill);

    assertThat(news()).hasSize(4).allMatch(line -> line.startsWith("firing member-down"));
  }

  @Test
  void forgettingResolvesADeath() {
    world.kill(scene.joined("spiders/a").get(0));
    scene.settle();
    scene.requests.add(
        new LeaderRequest("r", LeaderRequest.Action.FORGET, List.of(tape.alerts().get(0).id())));

    assertThat(news()).containsExactly("firing member-down a", "forgotten member-down a");
  }

  @Test
  void afterABriefBreakOnlyANodeMadeAgainByItsOwnSessionIsExcused() {
    List<MemberNode> spiders = scene.joined("spiders/a", "spiders/b");
    scene.endTerm();
    scene.leniency = ReconnectGrace.NONE.after(false, scene.now);
    world.recreate(spiders.get(0));
    world.join("spiders/b");

    assertThat(news()).containsExactly("firing member-down b", "recovered member-down b");
  }

  @Test
  void aPathThatIsNoLongerWatchedIsLetGoWithoutADeath() {
    world.kill(scene.joined("spiders/a", "spiders/b").get(0));
    scene.settle();
    var later =
        new SimulatedLeader(Tuning.DEFAULT, List.of(), tape.named("tape", Route.EVERYTHING));
    later.store.putAll(scene.store);
    later.now = scene.now;
    later.settle();

    assertThat(tape.news()).containsExactly("firing member-down a", "closed member-down a");
    assertThat(later.stored(MemberInstance.class)).isEmpty();
  }

  @Test
  void endedSeatsAndHistoryAreBounded() {
    for (int i = 0; i < 300; i++) {
      world.exit(scene.joined("pods/w" + i).get(0), 1);
    }
    scene.run(Duration.ofMinutes(12));

    assertThat(scene.stored(MemberInstance.class)).isEmpty();
    assertThat(scene.stored(Incident.class)).hasSize(201);
  }

  @Test
  void anOutageExcusesOnlyANodeFromBeforeItAndOnlyOnce() {
    scene.joined("spiders/old");
    interrupt(true);
    scene.joined("spiders/old", "spiders/new");
    assertThat(news()).isEmpty();

    interrupt(false);
    scene.joined("spiders/new", "spiders/old");
    assertThat(news())
        .containsExactlyInAnyOrder(
            "firing member-down new",
            "recovered member-down new",
            "firing member-down old",
            "recovered member-down old");
  }

  @Test
  void briefBreaksDoNotProlongWhatAnOutageExcuses() {
    scene.joined("spiders/a");
    interrupt(true);
    scene.run(Duration.ofSeconds(60));
    interrupt(false);
    scene.run(Duration.ofSeconds(31));
    world.join("spiders/a");
    assertThat(news()).containsExactly("firing member-down a", "recovered member-down a");
  }

  private void interrupt(boolean outage) {
    scene.endTerm();
    scene.leniency = scene.leniency.after(outage, scene.now);
  }

  @Test
  void aFailedRestartLeavesNoDeathOpenOnceTheNextOneWorks() {
    List<MemberNode> killed = scene.joined("jobs/early", "jobs/late");
    world.exit(scene.joined("jobs/early").get(0), 1);
    world.exit(scene.joined("jobs/late").get(0), 1);
    scene.run(SimulatedLeader.STEP);
    // One is back before its killed life's session expires, and the other after.
    scene.joined("jobs/early");
    killed.forEach(world::kill);
    scene.run(SimulatedLeader.STEP);
    scene.joined("jobs/late");

    assertThat(news()).filteredOn(line -> line.startsWith("firing member-down")).hasSize(4);
    assertThat(scene.stored(Incident.class)).noneMatch(Incident::unresolved);
  }

  @Test
  void aSessionThatOutlastsTheStartOfACrashLoopAddsNoAlert() {
    MemberNode killed = scene.joined("jobs/a").get(0);
    for (int i = 0; i < 3; i++) {
      world.exit(scene.joined("jobs/a").get(0), 1);
      scene.run(SimulatedLeader.STEP);
    }
    scene.joined("jobs/a");
    world.kill(killed);
    assertThat(news())
        .containsExactly(
            "firing member-down a",
            "recovered member-down a",
            "firing member-down a",
            "recovered member-down a",
            "firing member-flapping a");

    scene.run(Duration.ofMinutes(11));
    assertThat(tape.news()).containsExactly("recovered member-flapping a");
    assertThat(tape.alerts().get(5).facts().deaths()).isEqualTo(4);
  }
}
