package io.belfry.monitor.decide.engine;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Silence;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every wait keeps its length, whatever the clocks do. */
class ClockStepTest {
  private static final List<GroupRule> GROUPS =
      List.of(new GroupRule("slow", null, 0, ofMinutes(2), true, false, false));

  private final RecordingChannel recorder = new RecordingChannel();

  private static Route route(Duration after, OptionalInt dailyLimit) {
    return new Route(Set.of(), Set.of(), after, true, dailyLimit);
  }

  private SimulatedLeader leader(Route route) {
    return new SimulatedLeader(Tuning.DEFAULT, GROUPS, recorder.named("recorder", route));
  }

  @Test
  void stepsOfTheClockChangeNeitherWhatIsSentNorWhen() {
    for (int seed = 0; seed < 15; seed++) {
      List<String> steady = play(seed, (leader, step) -> leader.endLeadership());
      assertThat(steady).as("the run is eventful").hasSizeGreaterThan(5);
      assertThat(play(seed, SimulatedLeader::stepClock)).as("seed %d", seed).isEqualTo(steady);
    }
  }

  /**
   * Deaths, loops, silences and failures; returns each alert with the cycle in which it was sent.
   */
  private static List<String> play(int seed, BiConsumer<SimulatedLeader, Duration> disturb) {
    var random = new Random(seed);
    var first = new RecordingChannel();
    var later = new RecordingChannel();
    var tuning =
        new Tuning(
            3,
            ofSeconds(30),
            ofMinutes(7),
            3,
            ofMinutes(4),
            ofSeconds(15),
            ofSeconds(30),
            100,
            1_000);
    var leader =
        new SimulatedLeader(
            tuning,
            GROUPS,
            first.named("first", Route.EVERYTHING),
            later.named("later", route(ofMinutes(1), OptionalInt.empty())));
    Map<String, MemberNode> alive = new HashMap<>();
    List<String> sent = new ArrayList<>();
    for (int cycle = 0; cycle < 600; cycle++) {
      String ref = (random.nextBoolean() ? "slow/w" : "jobs/w") + random.nextInt(3);
      switch (random.nextInt(30)) {
        case 0, 1 -> alive.computeIfAbsent(ref, leader.cluster::join);
        case 2 -> {
          if (alive.containsKey(ref)) {
            leader.cluster.exit(alive.remove(ref), 1);
          }
        }
        case 3 -> leader.silence("jobs", "w0", ofSeconds(random.nextInt(90)));
        case 4 -> first.failure = random.nextBoolean() ? ChannelFailure.retry("busy") : null;
        case 5 ->
            disturb.accept(
                leader, ofSeconds(random.nextInt(3, 100_000) * (random.nextBoolean() ? 1L : -1L)));
        default -> {}
      }
      leader.runCycle(units -> units);
      List.copyOf(leader.sending).forEach(leader::deliver);
      leader.runCycle(units -> units);
      leader.now = leader.now.plusSeconds(3);
      for (String line : first.newAlerts()) {
        sent.add(cycle + " first " + line);
      }
      for (String line : later.newAlerts()) {
        sent.add(cycle + " later " + line);
      }
    }
    return sent;
  }

  @ParameterizedTest
  @ValueSource(ints = {-600, -10, 10, 600})
  void aStandbyWhoseClockDiffersKeepsTheGraceAndTheSilence(int minutesAhead) {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    List<MemberNode> members = leader.joined("slow/a", "jobs/b");
    leader.silence("jobs", null, ofMinutes(2));
    members.forEach(leader.cluster::kill);
    leader.run(ofSeconds(60));
    leader.handOver(ofMinutes(minutesAhead));
    leader.run(ofSeconds(50));
    assertThat(recorder.newAlerts()).isEmpty();
    leader.run(ofSeconds(12));
    assertThat(recorder.newAlerts())
        .containsExactlyInAnyOrder("firing member-down a", "firing member-down b");
  }

  @Test
  void aMonitorThatStartsAfterAStepBackGoesOnWhereTheLastOneStopped() {
    SimulatedLeader leader = leader(route(ofMinutes(10), OptionalInt.empty()));
    leader.cluster.kill(leader.joined("jobs/a").get(0));
    leader.run(ofMinutes(9));
    leader.restart(ofMinutes(-5));
    leader.run(ofSeconds(55));
    assertThat(recorder.newAlerts()).isEmpty();
    leader.run(ofSeconds(15));
    assertThat(recorder.newAlerts()).containsExactly("firing member-down a");
  }

  @Test
  void withoutAReadingNoTimeInTheFutureHoldsLongerThanItsOwnWait() {
    SimulatedLeader leader = leader(route(ofSeconds(5), OptionalInt.empty()));
    List<MemberNode> members = leader.joined("jobs/sent", "jobs/pending", "slow/graced", "quiet/q");
    leader.cluster.kill(members.get(0));
    leader.run(ofSeconds(10));
    recorder.failure = ChannelFailure.retry("busy");
    leader.silence("quiet", null, ofMinutes(1));
    members.subList(1, 4).forEach(leader.cluster::kill);
    leader.run(ofSeconds(10));
    recorder.failure = null;
    recorder.newAlerts();

    leader.store.remove("clock/leader");
    leader.restart(ofDays(-400));
    leader.run(ofSeconds(6));
    assertThat(recorder.newAlerts()).containsExactly("firing member-down pending");
    leader.run(ofMinutes(2));
    assertThat(recorder.newAlerts())
        .containsExactly("firing member-down q", "firing member-down graced");
    leader.run(ofHours(4));
    assertThat(recorder.newAlerts()).contains("still member-down sent");
  }

  @Test
  void aUsedUpDailyLimitEndsWhenItWouldHave() {
    SimulatedLeader leader = leader(route(Duration.ZERO, OptionalInt.of(1)));
    for (MemberNode member : leader.joined("jobs/a", "jobs/b")) {
      leader.cluster.kill(member);
      leader.settle();
    }
    recorder.newAlerts();
    leader.stepClock(ofHours(-7));
    leader.run(ofHours(15));
    assertThat(recorder.newAlerts()).isEmpty();
    leader.run(ofMinutes(62));
    assertThat(recorder.newAlerts()).contains("firing member-down b");
  }

  @ParameterizedTest
  @ValueSource(ints = {-10, 10})
  void aSilenceSetThroughAProcessWithAWrongClockHasTheLengthAskedFor(int minutesAhead) {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    MemberNode member = leader.joined("jobs/a").get(0);
    Instant since = leader.now.plus(ofMinutes(minutesAhead));
    leader.silences.add(
        new Silence("s", new MemberRef("jobs", null), since, since.plusSeconds(60)));
    leader.cluster.kill(member);
    leader.run(ofSeconds(30));
    leader.restart(Duration.ZERO);
    leader.run(ofSeconds(29));
    assertThat(recorder.newAlerts()).isEmpty();
    leader.run(ofSeconds(2));
    assertThat(recorder.newAlerts()).containsExactly("firing member-down a");
    assertThat(leader.silences).isEmpty();
  }

  @Test
  void aStepLeavesTheReportedTimeOfADeathUnchanged() {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    leader.cluster.kill(leader.joined("jobs/a").get(0));
    leader.settle();
    leader.stepClock(ofHours(8));
    leader.joined("jobs/a");
    assertThat(recorder.alerts().get(1).since()).isEqualTo(recorder.alerts().get(0).since());
  }

  @Test
  void nothingIsWrittenWhileNothingWaits() {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    leader.joined("jobs/a");
    List<Object> writes = new ArrayList<>();
    leader.onStored = writes::add;
    leader.run(ofHours(1));
    assertThat(writes).isEmpty();
  }
}
