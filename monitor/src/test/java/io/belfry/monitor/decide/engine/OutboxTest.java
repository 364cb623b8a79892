package io.belfry.monitor.decide.engine;

import static io.belfry.monitor.notice.AlertKind.MEMBER_DOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.MemberNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Pacing, routing, reminders, silences and failing channels. */
class OutboxTest {
  private final RecordingChannel tape = new RecordingChannel();
  private final RecordingChannel other = new RecordingChannel();

  private SimulatedLeader scene(Tuning tuning, Route route) {
    return new SimulatedLeader(
        tuning, List.of(), tape.named("tape", route), other.named("other", Route.EVERYTHING));
  }

  private SimulatedLeader scene(Route route) {
    return scene(Tuning.DEFAULT, route);
  }

  private static Route route(
      Set<String> groups, Set<AlertKind> kinds, Duration after, boolean resolved) {
    return new Route(groups, kinds, after, resolved, OptionalInt.empty());
  }

  private static List<MemberNode> fleet(SimulatedLeader scene, int size) {
    return scene.joined(
        IntStream.range(0, size).mapToObj(i -> "jobs/w" + i).toArray(String[]::new));
  }

  @Test
  void twoHundredDeathsInFiveSecondsMakeFourNoticesEvenOverChangesOfLeader() {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    List<MemberNode> fleet = fleet(scene, 200);
    Instant first = scene.now;
    for (int i = 0; i < 200; i += 10) {
      fleet.subList(i, i + 10).forEach(scene.world::kill);
      scene.run(SimulatedLeader.STEP);
      scene.endTerm();
    }
    scene.run(Duration.ofMinutes(1));

    assertThat(tape.notices).hasSize(4);
    assertThat(tape.notices.get(0).at()).isEqualTo(first);
    assertThat(tape.notices.get(3).at()).isEqualTo(first.plusSeconds(30));
    assertThat(tape.news()).hasSize(200).doesNotHaveDuplicates();
  }

  @Test
  void afterEscalatesOnlyWhatIsStillOpen() {
    SimulatedLeader scene = scene(route(Set.of(), Set.of(), Duration.ofMinutes(5), false));
    scene.joined("jobs/a", "jobs/b").forEach(scene.world::kill);
    scene.run(Duration.ofMinutes(4));
    scene.world.join("jobs/a");
    scene.settle();
    assertThat(tape.news()).isEmpty();

    scene.settle();
    scene.world.join("jobs/b");
    scene.settle();
    assertThat(tape.news()).containsExactly("firing member-down b");
    assertThat(other.news()).hasSize(4);
  }

  @Test
  void routesChooseGroupsAndKinds() {
    SimulatedLeader scene = scene(route(Set.of("dubbo"), Set.of(MEMBER_DOWN), Duration.ZERO, true));
    List<MemberNode> members = scene.joined("dubbo:Orders/a", "jobs/b", "dubbo:Orders/c");
    scene.world.kill(members.get(0));
    scene.world.kill(members.get(1));
    scene.world.state(members.get(2), scene.now);
    scene.settle();

    assertThat(tape.news()).containsExactly("firing member-down a");
    assertThat(other.news()).hasSize(3);
  }

  @Test
  void theLastNoticeOfADaySaysSoAndTheRestWaitForTheNext() {
    SimulatedLeader scene =
        scene(new Route(Set.of(), Set.of(), Duration.ZERO, true, OptionalInt.of(2)));
    for (MemberNode member : fleet(scene, 3)) {
      scene.world.kill(member);
      scene.settle();
    }
    assertThat(tape.notices).extracting(Notice::lastToday).containsExactly(false, true);
    assertThat(scene.stored(ChannelState.class))
        .anyMatch(state -> state.limited(scene.now) && state.pending() == 1);
    tape.news();

    scene.run(Duration.ofHours(17));
    assertThat(tape.news()).contains("firing member-down w2");
  }

  @Test
  void openAlertsAreRepeatedEveryFourHoursUnlessSilenced() {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    scene.joined("jobs/a", "jobs/b").forEach(scene.world::kill);
    scene.run(Duration.ofHours(3));
    assertThat(tape.news()).hasSize(2);

    scene.silence("jobs", "b", Duration.ofDays(1));
    scene.run(Duration.ofHours(6));
    assertThat(tape.news()).containsExactly("still member-down a", "still member-down a");
  }

  @Test
  void aSilenceSwallowsWhatIsOverByItsEnd() {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    List<MemberNode> members = scene.joined("jobs/a", "jobs/b");
    scene.silence("jobs", null, Duration.ofMinutes(5));
    members.forEach(scene.world::kill);
    scene.settle();
    scene.world.join("jobs/a");
    scene.run(Duration.ofMinutes(5));

    assertThat(tape.news()).containsExactly("firing member-down b");
  }

  @Test
  void aProviderThatForgetsIsRefreshedWithoutUsingUpItsPace() {
    tape.refresh = Duration.ofMinutes(1);
    SimulatedLeader scene = scene(Route.EVERYTHING);
    scene.world.kill(scene.joined("jobs/a").get(0));
    scene.run(Duration.ofSeconds(1));
    scene.silence("jobs", null, Duration.ofHours(1));
    scene.run(Duration.ofSeconds(150));

    assertThat(tape.news())
        .containsExactly("firing member-down a", "still member-down a", "still member-down a");
    assertThat(scene.stored(ChannelState.class)).allMatch(state -> state.usage().count() == 1);
  }

  @Test
  void aChannelThatKeepsFailingIsReportedThroughTheOthersAndLosesNothing() {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    tape.failure = ChannelFailure.retry("timed out");
    scene.world.kill(scene.joined("jobs/a").get(0));
    scene.run(Duration.ofSeconds(20));
    assertThat(other.news()).containsExactly("firing member-down a");
    scene.run(Duration.ofSeconds(20));
    assertThat(other.news()).containsExactly("firing channel-failing tape");

    tape.failure = null;
    scene.settle();
    assertThat(tape.news()).containsExactly("firing member-down a");
    assertThat(other.news()).containsExactly("recovered channel-failing tape");
  }

  @Test
  void aProvidersWaitIsObeyed() {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    tape.failure = ChannelFailure.retryAfter("throttled", Duration.ofMinutes(10));
    scene.world.kill(scene.joined("jobs/a").get(0));
    scene.run(Duration.ofSeconds(1));
    tape.failure = null;
    scene.run(Duration.ofMinutes(9));
    assertThat(tape.news()).isEmpty();

    scene.run(Duration.ofMinutes(2));
    assertThat(tape.news()).containsExactly("firing member-down a");
  }

  @Test
  void aPartialRefusalIsReportedButNotRepeated() {
    SimulatedLeader scene = scene(Route.EVERYTHING);
    tape.failure = ChannelFailure.partial("no such recipient");
    scene.world.kill(scene.joined("jobs/a").get(0));
    scene.run(Duration.ofSeconds(2));
    tape.failure = null;
    scene.run(Duration.ofMinutes(5));
    assertThat(tape.news()).isEmpty();
    assertThat(other.news()).containsExactly("firing member-down a", "firing channel-failing tape");

    scene.requests.add(new LeaderRequest("r", LeaderRequest.Action.CHANNELS_WORK, List.of("tape")));
    scene.settle();
    assertThat(other.news()).containsExactly("recovered channel-failing tape");
  }

  @Test
  void aFullOutboxDropsTheOldestAndSaysSo() {
    Tuning usual = Tuning.DEFAULT;
    var small =
        new Tuning(
            3,
            usual.pace(),
            usual.remindEvery(),
            3,
            usual.flapWindow(),
            usual.zooKeeperAfter(),
            usual.channelAfter(),
            10_000,
            100);
    SimulatedLeader scene = scene(small, Route.EVERYTHING);
    fleet(scene, 150).forEach(scene.world::kill);
    scene.settle();

    assertThat(scene.stored(Incident.class)).hasSize(100);
    assertThat(tape.news()).contains("firing member-down w149", "firing state-lost monitor");
    assertThat(tape.alerts().get(99).facts().detail()).contains("limits.open-alerts");
  }

  @Test
  void anAttemptThatReachesSomeRecipientsCountsAndIsStillOwed() {
    SimulatedLeader scene =
        scene(new Route(Set.of(), Set.of(), Duration.ZERO, true, OptionalInt.of(2)));
    tape.failure = ChannelFailure.retryForRest("one number is throttled", Duration.ZERO);
    scene.world.kill(scene.joined("jobs/a").get(0));
    scene.run(SimulatedLeader.STEP);
    tape.failure = ChannelFailure.retry("one number is throttled");
    scene.run(Duration.ofSeconds(10));
    tape.failure = null;
    scene.settle();

    assertThat(tape.news()).containsExactly("firing member-down a");
    assertThat(tape.notices).extracting(Notice::lastToday).containsExactly(true);
  }
}
