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
  private final RecordingChannel recorder = new RecordingChannel();
  private final RecordingChannel other = new RecordingChannel();

  private SimulatedLeader leader(Tuning tuning, Route route) {
    return new SimulatedLeader(
        tuning,
        List.of(),
        recorder.named("recorder", route),
        other.named("other", Route.EVERYTHING));
  }

  private SimulatedLeader leader(Route route) {
    return leader(Tuning.DEFAULT, route);
  }

  private static Route route(
      Set<String> groups, Set<AlertKind> kinds, Duration after, boolean resolved) {
    return new Route(groups, kinds, after, resolved, OptionalInt.empty());
  }

  private static List<MemberNode> fleet(SimulatedLeader leader, int size) {
    return leader.joined(
        IntStream.range(0, size).mapToObj(i -> "jobs/w" + i).toArray(String[]::new));
  }

  @Test
  void twoHundredDeathsInFiveSecondsMakeFourNoticesEvenOverChangesOfLeader() {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    List<MemberNode> fleet = fleet(leader, 200);
    Instant first = leader.now;
    for (int i = 0; i < 200; i += 10) {
      fleet.subList(i, i + 10).forEach(leader.cluster::kill);
      leader.run(SimulatedLeader.STEP);
      leader.endLeadership();
    }
    leader.run(Duration.ofMinutes(1));

    assertThat(recorder.notices).hasSize(4);
    assertThat(recorder.notices.get(0).at()).isEqualTo(first);
    assertThat(recorder.notices.get(3).at()).isEqualTo(first.plusSeconds(30));
    assertThat(recorder.newAlerts()).hasSize(200).doesNotHaveDuplicates();
  }

  @Test
  void afterEscalatesOnlyWhatIsStillOpen() {
    SimulatedLeader leader = leader(route(Set.of(), Set.of(), Duration.ofMinutes(5), false));
    leader.joined("jobs/a", "jobs/b").forEach(leader.cluster::kill);
    leader.run(Duration.ofMinutes(4));
    leader.cluster.join("jobs/a");
    leader.settle();
    assertThat(recorder.newAlerts()).isEmpty();

    leader.settle();
    leader.cluster.join("jobs/b");
    leader.settle();
    assertThat(recorder.newAlerts()).containsExactly("firing member-down b");
    assertThat(other.newAlerts()).hasSize(4);
  }

  @Test
  void routesChooseGroupsAndKinds() {
    SimulatedLeader leader =
        leader(route(Set.of("dubbo"), Set.of(MEMBER_DOWN), Duration.ZERO, true));
    List<MemberNode> members = leader.joined("dubbo:Orders/a", "jobs/b", "dubbo:Orders/c");
    leader.cluster.kill(members.get(0));
    leader.cluster.kill(members.get(1));
    leader.cluster.state(members.get(2), leader.now);
    leader.settle();

    assertThat(recorder.newAlerts()).containsExactly("firing member-down a");
    assertThat(other.newAlerts()).hasSize(3);
  }

  @Test
  void theLastNoticeOfADaySaysSoAndTheRestWaitForTheNext() {
    SimulatedLeader leader =
        leader(new Route(Set.of(), Set.of(), Duration.ZERO, true, OptionalInt.of(2)));
    for (MemberNode member : fleet(leader, 3)) {
      leader.cluster.kill(member);
      leader.settle();
    }
    assertThat(recorder.notices).extracting(Notice::lastToday).containsExactly(false, true);
    assertThat(leader.stored(ChannelState.class))
        .anyMatch(state -> state.limited(leader.now) && state.pending() == 1);
    recorder.newAlerts();

    leader.run(Duration.ofHours(17));
    assertThat(recorder.newAlerts()).contains("firing member-down w2");
  }

  @Test
  void openAlertsAreRepeatedEveryFourHoursUnlessSilenced() {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    leader.joined("jobs/a", "jobs/b").forEach(leader.cluster::kill);
    leader.run(Duration.ofHours(3));
    assertThat(recorder.newAlerts()).hasSize(2);

    leader.silence("jobs", "b", Duration.ofDays(1));
    leader.run(Duration.ofHours(6));
    assertThat(recorder.newAlerts()).containsExactly("still member-down a", "still member-down a");
  }

  @Test
  void aSilenceSuppressesWhatIsResolvedByItsEnd() {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    List<MemberNode> members = leader.joined("jobs/a", "jobs/b");
    leader.silence("jobs", null, Duration.ofMinutes(5));
    members.forEach(leader.cluster::kill);
    leader.settle();
    leader.cluster.join("jobs/a");
    leader.run(Duration.ofMinutes(5));

    assertThat(recorder.newAlerts()).containsExactly("firing member-down b");
  }

  @Test
  void aProviderThatForgetsIsRefreshedWithoutUsingUpItsPace() {
    recorder.refresh = Duration.ofMinutes(1);
    SimulatedLeader leader = leader(Route.EVERYTHING);
    leader.cluster.kill(leader.joined("jobs/a").get(0));
    leader.run(Duration.ofSeconds(1));
    leader.silence("jobs", null, Duration.ofHours(1));
    leader.run(Duration.ofSeconds(150));

    assertThat(recorder.newAlerts())
        .containsExactly("firing member-down a", "still member-down a", "still member-down a");
    assertThat(leader.stored(ChannelState.class)).allMatch(state -> state.usage().count() == 1);
  }

  @Test
  void aChannelThatKeepsFailingIsReportedThroughTheOthersAndLosesNothing() {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    recorder.failure = ChannelFailure.retry("timed out");
    leader.cluster.kill(leader.joined("jobs/a").get(0));
    leader.run(Duration.ofSeconds(20));
    assertThat(other.newAlerts()).containsExactly("firing member-down a");
    leader.run(Duration.ofSeconds(20));
    assertThat(other.newAlerts()).containsExactly("firing channel-failing recorder");

    recorder.failure = null;
    leader.settle();
    assertThat(recorder.newAlerts()).containsExactly("firing member-down a");
    assertThat(other.newAlerts()).containsExactly("recovered channel-failing recorder");
  }

  @Test
  void aProvidersWaitIsObeyed() {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    recorder.failure = ChannelFailure.retryAfter("throttled", Duration.ofMinutes(10));
    leader.cluster.kill(leader.joined("jobs/a").get(0));
    leader.run(Duration.ofSeconds(1));
    recorder.failure = null;
    leader.run(Duration.ofMinutes(9));
    assertThat(recorder.newAlerts()).isEmpty();

    leader.run(Duration.ofMinutes(2));
    assertThat(recorder.newAlerts()).containsExactly("firing member-down a");
  }

  @Test
  void aPartialRefusalIsReportedButNotRepeated() {
    SimulatedLeader leader = leader(Route.EVERYTHING);
    recorder.failure = ChannelFailure.partial("no such recipient");
    leader.cluster.kill(leader.joined("jobs/a").get(0));
    leader.run(Duration.ofSeconds(2));
    recorder.failure = null;
    leader.run(Duration.ofMinutes(5));
    assertThat(recorder.newAlerts()).isEmpty();
    assertThat(other.newAlerts())
        .containsExactly("firing member-down a", "firing channel-failing recorder");

    leader.requests.add(
        new LeaderRequest("r", LeaderRequest.Action.CHANNELS_WORK, List.of("recorder")));
    leader.settle();
    assertThat(other.newAlerts()).containsExactly("recovered channel-failing recorder");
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
    SimulatedLeader leader = leader(small, Route.EVERYTHING);
    fleet(leader, 150).forEach(leader.cluster::kill);
    leader.settle();

    assertThat(leader.stored(Incident.class)).hasSize(100);
    assertThat(recorder.newAlerts())
        .contains("firing member-down w149", "firing state-lost monitor");
    assertThat(recorder.alerts().get(99).facts().detail()).contains("limits.open-alerts");
  }

  @Test
  void anAttemptThatReachesSomeRecipientsCountsAndIsStillPending() {
    SimulatedLeader leader =
        leader(new Route(Set.of(), Set.of(), Duration.ZERO, true, OptionalInt.of(2)));
    recorder.failure = ChannelFailure.retryForRest("one number is throttled", Duration.ZERO);
    leader.cluster.kill(leader.joined("jobs/a").get(0));
    leader.run(SimulatedLeader.STEP);
    recorder.failure = ChannelFailure.retry("one number is throttled");
    leader.run(Duration.ofSeconds(10));
    recorder.failure = null;
    leader.settle();

    assertThat(recorder.newAlerts()).containsExactly("firing member-down a");
    assertThat(recorder.notices).extracting(Notice::lastToday).containsExactly(true);
  }
}
