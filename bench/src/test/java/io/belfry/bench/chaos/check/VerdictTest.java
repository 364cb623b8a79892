package io.belfry.bench.chaos.check;

import static io.belfry.bench.chaos.check.Violation.Breach.ALERT_UNPAIRED;
import static io.belfry.bench.chaos.check.Violation.Breach.CRASH;
import static io.belfry.bench.chaos.check.Violation.Breach.DEATH_MISSED;
import static io.belfry.bench.chaos.check.Violation.Breach.FALSE_DEATH;
import static io.belfry.bench.chaos.check.Violation.Breach.MESSAGE_INVENTED;
import static io.belfry.bench.chaos.check.Violation.Breach.MESSAGE_LOST;
import static io.belfry.bench.chaos.check.Violation.Breach.MESSAGE_OUT_OF_ORDER;
import static io.belfry.bench.chaos.check.Violation.Breach.MESSAGE_REPEATED;
import static io.belfry.bench.chaos.check.Violation.Breach.NEEDLESS_GAP;
import static io.belfry.bench.chaos.check.Violation.Breach.NO_RECOVERY;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.bench.chaos.check.Violation.Breach;
import io.belfry.bench.chaos.history.Component;
import io.belfry.bench.chaos.history.Event;
import io.belfry.bench.chaos.history.Event.Address;
import io.belfry.bench.chaos.history.Event.Alerted;
import io.belfry.bench.chaos.history.Event.Arrived;
import io.belfry.bench.chaos.history.Event.Exited;
import io.belfry.bench.chaos.history.Event.Gap;
import io.belfry.bench.chaos.history.Event.Healthy;
import io.belfry.bench.chaos.history.Event.Left;
import io.belfry.bench.chaos.history.Event.LogLost;
import io.belfry.bench.chaos.history.Event.Lost;
import io.belfry.bench.chaos.history.Event.Mended;
import io.belfry.bench.chaos.history.Event.Published;
import io.belfry.bench.chaos.history.Event.Registered;
import io.belfry.bench.chaos.history.Event.Struck;
import io.belfry.bench.chaos.history.Event.Unhealthy;
import io.belfry.bench.chaos.history.Event.Welcomed;
import io.belfry.bench.chaos.history.Fault;
import io.belfry.bench.chaos.history.Fault.Action;
import io.belfry.bench.chaos.history.History;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Plants each kind of fault in a sound history. Round 1 ends at second 50, and round 2 at 100. */
class VerdictTest {
  private static final String WORKER = "crawlers/a";

  private final List<Event> events =
      new ArrayList<>(
          List.of(
              new Registered(at(0), WORKER, "first", false),
              new Welcomed(at(0), "client", "gateway-1"),
              new Healthy(at(2), at(1)),
              new Healthy(at(50), at(45)),
              new Healthy(at(100), at(95))));

  @Test
  void messagesThatArriveOnceAndInOrderAreSound() {
    publish(10, true);
    publish(20, true);
    arrive(10, 11);
    arrive(20, 21);
    assertThat(breaches()).isEmpty();
  }

  @Test
  void catchesALostMessage() {
    publish(10, true);
    events.add(new Arrived(at(11), "client", Address.USER, 10));
    assertThat(breaches()).containsExactly(MESSAGE_LOST);
  }

  @Test
  void catchesARepeatEvenWithoutA202() {
    publish(10, false);
    arrive(10, 11);
    arrive(10, 12);
    assertThat(breaches()).containsOnly(MESSAGE_REPEATED);
  }

  @Test
  void catchesASwap() {
    publish(10, true);
    publish(20, true);
    arrive(20, 21);
    arrive(10, 22);
    assertThat(breaches()).containsOnly(MESSAGE_OUT_OF_ORDER);
  }

  @Test
  void catchesAMessageThatNobodySent() {
    arrive(10, 11);
    assertThat(breaches()).containsOnly(MESSAGE_INVENTED);
  }

  @Test
  void overlappingAndUnansweredRequestsHaveNoOrder() {
    publish(5, false);
    publish(7, false);
    events.add(new Published(at(10), at(25), 10, true));
    publish(20, true);
    arrive(20, 21);
    arrive(10, 22);
    arrive(5, 23);
    assertThat(breaches()).isEmpty();
  }

  @Test
  void aGapInItsPlaceExcusesALoss() {
    loseTheLogWithAGapAt(15);
    assertThat(breaches()).isEmpty();
    assertThat(verdict().lostBehindGaps()).isEqualTo(2);
  }

  @Test
  void aGapBeforeTheMessageExcusesNothing() {
    loseTheLogWithAGapAt(9);
    assertThat(breaches()).containsOnly(MESSAGE_LOST);
  }

  @Test
  void aGapAfterALaterMessageExcusesNothing() {
    loseTheLogWithAGapAt(22);
    assertThat(breaches()).containsOnly(MESSAGE_LOST);
  }

  @Test
  void catchesAGapWithTheLogWhole() {
    events.add(new Gap(at(10), "client"));
    assertThat(breaches()).containsExactly(NEEDLESS_GAP);
  }

  @Test
  void aLostLogIsWorthOneGapInItsOwnRound() {
    events.add(new LogLost(at(8)));
    events.add(new Gap(at(60), "client"));
    assertThat(breaches()).containsExactly(NEEDLESS_GAP);
    events.addAll(List.of(new Gap(at(10), "client"), new Gap(at(11), "client")));
    assertThat(breaches()).containsExactly(NEEDLESS_GAP, NEEDLESS_GAP);
  }

  @Test
  void catchesAMissedDeath() {
    events.add(new Lost(at(10), WORKER, "first"));
    assertThat(breaches()).containsExactly(DEATH_MISSED);
    alert("member-down", 11);
    assertThat(breaches()).isEmpty();
    assertThat(verdict().deaths()).isOne();
  }

  @Test
  void catchesAMissedCrashOfAProcessThatNeverRegistered() {
    events.add(new Lost(at(10), WORKER, "unregistered"));
    assertThat(breaches()).containsExactly(DEATH_MISSED);
    alert("member-down", 10);
    assertThat(breaches()).isEmpty();
  }

  @Test
  void anAlertOfAnotherRoundReportsNoDeath() {
    alert("gateway-unreachable", 10);
    events.add(new Lost(at(60), WORKER, "first"));
    assertThat(breaches()).containsExactly(DEATH_MISSED);
  }

  @Test
  void catchesTheDeathOfAMemberThatKeptItsSessionOrLeft() {
    alert("member-down", 11);
    events.add(new Left(at(60), WORKER, "first"));
    alert("member-down", 61);
    assertThat(breaches()).containsExactly(FALSE_DEATH, FALSE_DEATH);
  }

  @Test
  void aSessionLostForAWhileMayBeReportedOnce() {
    events.add(new Lost(at(10), WORKER, "first"));
    events.add(new Registered(at(12), WORKER, "first", false));
    assertThat(breaches()).isEmpty();
    alert("member-down", 11);
    assertThat(breaches()).isEmpty();
    alert("member-down", 13);
    assertThat(breaches()).containsExactly(FALSE_DEATH);
  }

  @Test
  void aForeignDeathIsForgivenOnlyNearAnOutage() {
    events.add(new Registered(at(0), "spiders/b", "node", true));
    events.add(new Struck(at(5), fault(Component.WORKER)));
    events.add(new Lost(at(10), "spiders/b", "node"));
    assertThat(breaches()).containsExactly(DEATH_MISSED);
    events.add(new Mended(at(12), fault(Component.ZOOKEEPER)));
    assertThat(breaches()).isEmpty();
    assertThat(verdict().forgiven()).isOne();
  }

  @Test
  void catchesHalfAnAlert() {
    events.add(new Alerted(at(10), "1", "member-problem", WORKER, at(10), false));
    events.add(new Alerted(at(10), "2", "member-problem", WORKER, at(10), true));
    assertThat(breaches()).containsExactly(ALERT_UNPAIRED, ALERT_UNPAIRED);
  }

  @Test
  void catchesACrashButNotARefusalToStart() {
    events.add(new Exited(at(10), "gateway-1", 1, false));
    events.add(new Exited(at(20), "gateway-1", 3, true));
    assertThat(breaches()).containsExactly(CRASH);
  }

  @Test
  void catchesAClusterThatStaysIll() {
    events.add(new Struck(at(110), fault(Component.REDIS)));
    assertThat(breaches()).containsExactly(NO_RECOVERY);
    events.add(new Unhealthy(at(200), List.of("gateway-1 is not ready")));
    assertThat(breaches()).containsExactly(NO_RECOVERY, NO_RECOVERY);
  }

  private void loseTheLogWithAGapAt(int second) {
    events.add(new LogLost(at(8)));
    publish(10, true);
    publish(20, true);
    arrive(20, 21);
    events.add(new Gap(at(second), "client"));
  }

  /** A message's number is the second in which it is sent. */
  private void publish(int number, boolean accepted) {
    events.add(new Published(at(number), at(number).plusMillis(5), number, accepted));
  }

  private void arrive(int number, int second) {
    Stream.of(Address.values())
        .forEach(address -> events.add(new Arrived(at(second), "client", address, number)));
  }

  private void alert(String kind, int second) {
    events.add(new Alerted(at(second), "id" + second, kind, WORKER, at(second), false));
    events.add(new Alerted(at(second + 5), "id" + second, kind, WORKER, at(second), true));
  }

  private static Fault fault(Component kind) {
    return new Fault(Action.KILL, kind, "b", null, Duration.ZERO, Duration.ZERO);
  }

  private Verdict verdict() {
    return Verdict.on(History.of(events));
  }

  private List<Breach> breaches() {
    return verdict().violations().stream().map(Violation::breach).toList();
  }

  private static Instant at(int second) {
    return Instant.EPOCH.plusSeconds(second);
  }
}
