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

  private final RecordingChannel tape = new RecordingChannel();

  private static Route route(Duration after, OptionalInt dailyLimit) {
    return new Route(Set.of(), Set.of(), after, true, dailyLimit);
  }

  private SimulatedLeader scene(Route route) {
    return new SimulatedLeader(Tuning.DEFAULT, GROUPS, tape.named("tape", route));
  }

  @Test
  void stepsOfTheClockChangeNeitherWhatIsSentNorWhen() {
    for (int seed = 0; seed < 15; seed++) {
      List<String> steady = play(seed, (scene, step) -> scene.endTerm());
      assertThat(steady).as("the run is eventful").hasSizeGreaterThan(5);
      assertThat(play(seed, SimulatedLeader::stepClock)).as("seed %d", seed).isEqualTo(steady);
    }
  }

  /**
   * Deaths, loops, silences and failures; returns each alert with the turn in which it was sent.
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
    var scene =
        new SimulatedLeader(
            tuning,
            GROUPS,
            first.named("first", Route.EVERYTHING),
            later.named("later", route(ofMinutes(1), OptionalInt.empty())));
    Map<String, MemberNode> alive = new HashMap<>();
    List<String> sent = new ArrayList<>();
    for (int turn = 0; turn < 600; turn++) {
      String who = (random.nextBoolean() ? "slow/w" : "jobs/w") + random.nextInt(3);
      switch (random.nextInt(30)) {
        case 0, 1 -> alive.computeIfAbsent(who, scene.world::join);
        case 2 -> {
          if (alive.containsKey(who)) {
            scene.world.exit(alive.remove(who), 1);
          }
        }
        case 3 -> scene.silence("jobs", "w0", ofSeconds(random.nextInt(90)));
        case 4 -> first.failure = random.nextBoolean() ? ChannelFailure.retry("busy") : null;
        case 5 ->
            disturb.accept(
                scene, ofSeconds(random.nextInt(3, 100_000) * (random.nextBoolean() ? 1L : -1L)));
        default -> {}
      }
      scene.turn(units -> units);
      List.copyOf(scene.sending).forEach(scene::deliver);
      scene.turn(units -> units);
      scene.now = scene.now.plusSeconds(3);
      for (String line : first.news()) {
        sent.add(turn + " first " + line);
      }
      for (String line : later.news()) {
        sent.add(turn + " later " + line);
      }
    }
    return sent;
  }

  @ParameterizedTest
  @ValueSource(ints = {-600, -10, 10, 600})
  void aStandbyWhoseClockDiffersKeepsTheGraceAndTheSilence(int minutesAhead) {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    List<MemberNode> members = scene.joined("slow/a", "jobs/b");
    scene.silence("jobs", null, ofMinutes(2));
    members.forEach(scene.world::kill);
    scene.run(ofSeconds(60));
    scene.handOver(ofMinutes(minutesAhead));
    scene.run(ofSeconds(50));
    assertThat(tape.news()).isEmpty();
    scene.run(ofSeconds(12));
    assertThat(tape.news())
        .containsExactlyInAnyOrder("firing member-down a", "firing member-down b");
  }

  @Test
  void aMonitorThatStartsAfterAStepBackGoesOnWhereTheLastOneStopped() {
    SimulatedLeader scene = scene(route(ofMinutes(10), OptionalInt.empty()));
    scene.world.kill(scene.joined("jobs/a").get(0));
    scene.run(ofMinutes(9));
    scene.restart(ofMinutes(-5));
    scene.run(ofSeconds(55));
    assertThat(tape.news()).isEmpty();
    scene.run(ofSeconds(15));
    assertThat(tape.news()).containsExactly("firing member-down a");
  }

  @Test
  void withoutAReadingNoTimeInTheFutureHoldsLongerThanItsOwnWait() {
    SimulatedLeader scene = scene(route(ofSeconds(5), OptionalInt.empty()));
    List<MemberNode> members = scene.joined("jobs/told", "jobs/owed", "slow/graced", "quiet/q");
    scene.world.kill(members.get(0));
    scene.run(ofSeconds(10));
    tape.failure = ChannelFailure.retry("busy");
    scene.silence("quiet", null, ofMinutes(1));
    members.subList(1, 4).forEach(scene.world::kill);
    scene.run(ofSeconds(10));
    tape.failure = null;
    tape.news();

    scene.store.remove("clock/leader");
    scene.restart(ofDays(-400));
    scene.run(ofSeconds(6));
    assertThat(tape.news()).containsExactly("firing member-down owed");
    scene.run(ofMinutes(2));
    assertThat(tape.news()).containsExactly("firing member-down q", "firing member-down graced");
    scene.run(ofHours(4));
    assertThat(tape.news()).contains("still member-down told");
  }

  @Test
  void aUsedUpDailyLimitEndsWhenItWouldHave() {
    SimulatedLeader scene = scene(route(Duration.ZERO, OptionalInt.of(1)));
    for (MemberNode member : scene.joined("jobs/a", "jobs/b")) {
      scene.world.kill(member);
      scene.settle();
    }
    tape.news();
    scene.stepClock(ofHours(-7));
    scene.run(ofHours(15));
    assertThat(tape.news()).isEmpty();
    scene.run(ofMinutes(62));
    assertThat(tape.news()).contains("firing member-down b");
  }

  @ParameterizedTest
  @ValueSource(ints = {-10, 10})
  void aSilenceSetThroughAProcessWithAWrongClockHasTheLengthAskedFor(int minutesAhead) {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    MemberNode member = scene.joined("jobs/a").get(0);
    Instant since = scene.now.plus(ofMinutes(minutesAhead));
    scene.silences.add(new Silence("s", new MemberRef("jobs", null), since, since.plusSeconds(60)));
    scene.world.kill(member);
    scene.run(ofSeconds(30));
    scene.restart(Duration.ZERO);
    scene.run(ofSeconds(29));
    assertThat(tape.news()).isEmpty();
    scene.run(ofSeconds(2));
    assertThat(tape.news()).containsExactly("firing member-down a");
    assertThat(scene.silences).isEmpty();
  }

  @Test
  void aStepLeavesTheTimeOfADeathAsItWasTold() {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    scene.world.kill(scene.joined("jobs/a").get(0));
    scene.settle();
    scene.stepClock(ofHours(8));
    scene.joined("jobs/a");
    assertThat(tape.alerts().get(1).since()).isEqualTo(tape.alerts().get(0).since());
  }

  @Test
  void nothingIsWrittenWhileNothingWaits() {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    scene.joined("jobs/a");
    List<Object> writes = new ArrayList<>();
    scene.onStored = writes::add;
    scene.run(ofHours(1));
    assertThat(writes).isEmpty();
  }
}
