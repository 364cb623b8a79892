package io.belfry.monitor.decide.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.Acknowledgement;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import io.belfry.monitor.notice.Wording;
import io.belfry.monitor.state.AckToken;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.LeaderRequest.AckTerms;
import io.belfry.monitor.state.LeaderRequest.Action;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What an acknowledgement stops, what it does not, and which incidents a link serves. */
class AcksTest {
  private static final Duration AFTER = Duration.ofMinutes(5);

  private final RecordingChannel chat = new RecordingChannel();
  private final RecordingChannel hook = new RecordingChannel();
  private final RecordingChannel sms = new RecordingChannel();
  private final SimulatedLeader leader =
      new SimulatedLeader(
          Tuning.DEFAULT,
          List.of(),
          chat.named("chat", Route.EVERYTHING),
          hook.named("hook", Route.EVERYTHING),
          sms.named("sms", new Route(Set.of(), Set.of(), AFTER, true, OptionalInt.empty())));
  private int requests;

  @BeforeEach
  void chatTakesAcks() {
    chat.takesAcks = true;
    Policy p = leader.policy;
    leader.policy =
        new Policy(
            p.groups(),
            p.jobs(),
            p.channels(),
            p.tuning(),
            p.language(),
            "http://belfry/",
            p.zone());
  }

  private void die(String... members) {
    leader.joined(members).forEach(leader.cluster::kill);
    leader.settle();
  }

  private LeaderRequest ask(Action action, String by, Duration length) {
    List<String> open =
        leader.stored(Incident.class).stream()
            .filter(incident -> incident.unresolved() && incident.alert().group() != null)
            .map(Incident::key)
            .toList();
    var request =
        new LeaderRequest("r" + requests++, action, open, new AckTerms(by, "disk\nfull", length));
    leader.requests.add(request);
    return request;
  }

  @Test
  void itHoldsEscalationAndRemindersUntilItExpiresAndNeverALaterIncident() {
    die("jobs/a");
    ask(Action.ACK, "alice", Duration.ofHours(5));
    die("jobs/b");
    leader.run(Duration.ofMinutes(290));

    assertThat(sms.newAlerts()).containsExactly("firing member-down b", "still member-down b");
    assertThat(hook.newAlerts())
        .containsExactly("firing member-down a", "firing member-down b", "still member-down b");
    assertThat(chat.newAlerts())
        .containsOnlyOnce("taken member-down a")
        .doesNotContain("still member-down a");

    leader.run(Duration.ofMinutes(15));
    assertThat(sms.newAlerts()).containsExactly("firing member-down a");
    assertThat(chat.newAlerts()).containsExactly("still member-down a");
  }

  @Test
  void aDeathThatEndsWhileAcknowledgedNeverReachesTheSms() {
    die("jobs/a");
    ask(Action.ACK, "alice", Duration.ofHours(1));
    leader.run(Duration.ofMinutes(20));
    leader.cluster.join("jobs/a");
    leader.run(Duration.ofHours(2));

    assertThat(sms.notices).isEmpty();
    assertThat(chat.newAlerts())
        .containsExactly("firing member-down a", "taken member-down a", "recovered member-down a");
    assertThat(leader.stored(Incident.class))
        .singleElement()
        .matches(incident -> incident.phase() == Incident.Phase.FINISHED);
  }

  @Test
  void aFirstPageThatIsStillOwedComes() {
    chat.failure = ChannelFailure.retry("down");
    die("jobs/a");
    ask(Action.ACK, "alice", Duration.ofHours(1));
    leader.settle();
    chat.failure = null;
    leader.run(Duration.ofMinutes(3));

    assertThat(chat.newAlerts()).containsExactly("firing member-down a", "taken member-down a");
  }

  @Test
  void onlyAnotherPersonIsNewsAndWithdrawingEscalatesAtOnce() {
    die("jobs/a");
    LeaderRequest first = ask(Action.ACK, "alice", Duration.ofHours(1));
    leader.settle();
    leader.requests.add(first);
    ask(Action.ACK, "alice", Duration.ofHours(2));
    leader.run(Duration.ofMinutes(90));
    ask(Action.ACK, "bob", Duration.ofHours(1));
    leader.settle();
    assertThat(chat.alerts().stream().map(Alert::ack).filter(Objects::nonNull))
        .extracting(Acknowledgement::by)
        .containsExactly("alice", "bob");
    assertThat(sms.notices).isEmpty();

    ask(Action.END_ACK, null, Duration.ZERO);
    leader.run(SimulatedLeader.STEP);
    assertThat(sms.newAlerts()).containsExactly("firing member-down a");
  }

  @Test
  void theAnnouncementSaysWhoInBothLanguagesAndHasNoLink() {
    die("jobs/a");
    ask(Action.ACK, "小王", Duration.ofHours(1));
    leader.settle();
    Notice notice = chat.notices.get(1);

    assertThat(new NoticeText(notice).body(2048, UnaryOperator.identity()))
        .contains("Acknowledged by 小王: jobs/a is down", "Note: disk full")
        .doesNotContain("/ack/");
    assertThat(Wording.summary(notice.alerts().get(0), Language.ZH))
        .startsWith("已由 小王 认领：jobs/a 已宕机");
  }

  @Test
  void aLinkIsShortAndServesOnlyItsOwnNoticesIncidents() {
    die("jobs/first");
    die(IntStream.range(0, 3_000).mapToObj(i -> "fleet/w" + i).toArray(String[]::new));
    die("jobs/last");
    leader.run(Duration.ofHours(9));
    String key =
        leader.stored(ChannelState.class).stream()
            .map(ChannelState::linkKey)
            .filter(Objects::nonNull)
            .findAny()
            .orElseThrow();

    assertThat(chat.notices)
        .hasSizeGreaterThan(3)
        .anyMatch(notice -> notice.alerts().size() >= 3_000);
    for (Notice notice : chat.notices) {
      String text = notice.ackUrl().replace("http://belfry/ack/", "");
      AckToken token = AckToken.verify(text, key).orElseThrow();
      assertThat(
              leader.stored(Incident.class).stream()
                  .filter(token::serves)
                  .map(Incident::key)
                  .sorted()
                  .toList())
          .isEqualTo(notice.alerts().stream().map(Alert::id).sorted().toList());
      assertThat(token.expires())
          .isCloseTo(notice.at().plus(AckToken.LIFETIME), within(1, ChronoUnit.SECONDS));
      assertThat(new NoticeText(notice).body(2048, UnaryOperator.identity()))
          .contains(notice.ackUrl());
      assertThat(text).hasSize(64);
      assertThat(notice.toString()).doesNotContain(text);
      assertThat(AckToken.verify(text, "another key")).isEmpty();
      for (int i = 0; i < text.length(); i++) {
        String changed =
            text.substring(0, i) + (text.charAt(i) == '0' ? '1' : '0') + text.substring(i + 1);
        assertThat(AckToken.verify(changed, key)).isEmpty();
      }
    }
    assertThat(Stream.concat(hook.notices.stream(), sms.notices.stream()))
        .allMatch(notice -> notice.ackUrl() == null);
  }

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void itKeepsItsLengthThroughChangesOfLeaderFailedStoresAndStepsOfTheClock(int seed) {
    var random = new Random(seed);
    die("jobs/a", "jobs/b");
    int length = 400 + random.nextInt(400);
    ask(Action.ACK, "alice", Duration.ofSeconds(length));
    leader.run(SimulatedLeader.STEP);
    int elapsed = 0;
    while (sms.notices.isEmpty() && elapsed < 2 * length) {
      switch (random.nextInt(60)) {
        case 0 -> leader.stepClock(Duration.ofHours(random.nextInt(49) - 24));
        case 1 -> leader.endLeadership();
        case 2 -> leader.runCycle(units -> random.nextInt(units + 1));
        default -> {}
      }
      leader.run(Duration.ofSeconds(1));
      elapsed++;
    }

    assertThat(elapsed).isBetween(length - 1, length + 1);
    assertThat(chat.newAlerts())
        .containsExactly(
            "firing member-down a",
            "firing member-down b",
            "taken member-down a",
            "taken member-down b");
    assertThat(hook.newAlerts()).hasSize(2);
  }
}
