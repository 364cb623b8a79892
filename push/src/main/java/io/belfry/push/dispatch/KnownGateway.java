package io.belfry.push.dispatch;

import io.belfry.push.dispatch.GatewayStatus.State;
import io.belfry.push.registry.GatewayRecord;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The state of one gateway process, derived from its probes. Times are monotonic milliseconds.
 *
 * <p>A failure needs several missed probes in a row as well as elapsed time. With time alone, a
 * pause of the dispatcher itself would fail every gateway.
 */
final class KnownGateway {
  /** A killed gateway is detected by two refusals: in one and a half intervals on average. */
  private static final long PROBE_INTERVAL_MILLIS = 200;

  /** After a report or a first refusal. It limits how many probes clients' reports can cause. */
  private static final long URGENT_PROBE_INTERVAL_MILLIS = 50;

  private static final int REFUSALS_TO_FAIL = 2;
  private static final int MISSES_TO_FAIL = 3;
  private static final long MISS_MILLIS_TO_FAIL = 4000;

  final GatewayRecord record;
  final ClientReports clientReports = new ClientReports();
  final PendingAssignments pendingAssignments = new PendingAssignments();
  boolean registered = true;

  private boolean probing;
  private boolean urgent = true;
  private long probedAt;

  private State state = State.SLOW;
  private int misses;
  private int refusals;
  private long firstMissAt;
  private @Nullable String failure;

  /** However old. Before the first, it is one that shows no clients and no drain. */
  private ProbeResult.Answer lastAnswer = new ProbeResult.Answer("", true, 0, 0, 0);

  KnownGateway(GatewayRecord record, long now) {
    this.record = record;
    probedAt = now - PROBE_INTERVAL_MILLIS;
  }

  String name() {
    return record.name();
  }

  State state() {
    return state;
  }

  boolean failed() {
    return failure != null;
  }

  void probeSoon() {
    urgent = true;
  }

  /** Whether a probe is due. If so, no other is until {@link #onProbeResult}. */
  boolean startProbeIfDue(long now) {
    long interval = urgent ? URGENT_PROBE_INTERVAL_MILLIS : PROBE_INTERVAL_MILLIS;
    if (probing || now - probedAt < interval) {
      return false;
    }
    probing = true;
    urgent = false;
    probedAt = now;
    return true;
  }

  void onProbeResult(ProbeResult probe, long now) {
    probing = false;
    if (probe instanceof ProbeResult.Answer answer) {
      onAnswer(answer, now);
    } else {
      onMiss(probe, now);
    }
    if (state != State.READY) {
      clientReports.pause(now);
    }
  }

  private void onAnswer(ProbeResult.Answer answer, long now) {
    long arrived = answer.welcomed() - lastAnswer.welcomed();
    pendingAssignments.removeOldest(arrived, now);
    if (arrived > 0) {
      clientReports.onClientConnected(now);
    }
    lastAnswer = answer;
    misses = 0;
    refusals = 0;
    failure = null;
    state = answer.ready() ? State.READY : State.NOT_READY;
  }

  private void onMiss(ProbeResult probe, long now) {
    if (misses++ == 0) {
      firstMissAt = now;
    }
    refusals = probe instanceof ProbeResult.Refused ? refusals + 1 : 0;
    if (failed()) {
      return;
    }
    if (refusals >= REFUSALS_TO_FAIL) {
      failure = "refuses connections";
    } else if (refusals > 0) {
      probeSoon();
    } else if (probe instanceof ProbeResult.NoAnswer noAnswer
        && misses >= MISSES_TO_FAIL
        && now - firstMissAt >= MISS_MILLIS_TO_FAIL) {
      failure = "does not answer (" + noAnswer.reason() + ")";
    }
    state = failed() || refusals > 0 ? State.UNREACHABLE : State.SLOW;
  }

  int load() {
    return lastAnswer.connections() + pendingAssignments.count();
  }

  /**
   * The problem to report. An unregistered gateway has none: it left, or the monitor reports it.
   * Nor has a drained one, which answered "not ready" and then closed its port.
   */
  Optional<String> problem() {
    boolean drained = failed() && refusals > 0 && !lastAnswer.ready();
    if (!registered || drained) {
      return Optional.empty();
    }
    if (failed()) {
      String address = record.probe().getAuthority();
      return Optional.of("Gateway %s %s at %s".formatted(name(), failure, address));
    }
    return clientReports.confirmed()
        ? Optional.of(
            "Gateway %s passes its probe, but clients cannot connect at %s"
                .formatted(name(), record.ws()))
        : Optional.empty();
  }

  GatewayStatus status() {
    int connections = state == State.UNREACHABLE ? 0 : lastAnswer.connections();
    return new GatewayStatus(record, state, connections, lastAnswer.welcomed(), lastAnswer.sent());
  }
}
