package io.belfry.push.dispatch;

import io.belfry.push.dispatch.GatewayStatus.State;
import io.belfry.push.registry.GatewayRecord;
import java.util.Optional;

/** All that a {@link GatewayPool} knows of one gateway process. */
final class KnownGateway {
  /** A killed gateway is detected by two refusals: in one and a half intervals on average. */
  private static final long PROBE_INTERVAL_MILLIS = 200;

  /** After a report or a first refusal. It limits how many probes clients' reports can cause. */
  private static final long URGENT_PROBE_INTERVAL_MILLIS = 50;

  final GatewayRecord record;
  final GatewayHealth health = new GatewayHealth();
  final ClientReports clientReports = new ClientReports();
  final PendingAssignments pendingAssignments = new PendingAssignments();
  boolean registered = true;

  private boolean probing;
  private boolean urgent = true;
  private long probedAt;
  private long hasNewClientsUntil = Long.MIN_VALUE;

  KnownGateway(GatewayRecord record, long now) {
    this.record = record;
    probedAt = now - PROBE_INTERVAL_MILLIS;
  }

  String name() {
    return record.name();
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
      long arrived =
          answer.welcomed() - health.answer().map(ProbeResult.Answer::welcomed).orElse(0L);
      pendingAssignments.removeOldest(arrived, now);
      if (arrived > 0) {
        hasNewClientsUntil = now + ClientReports.WINDOW_MILLIS;
        clientReports.onClientConnected(now);
      }
    }
    health.onProbeResult(probe, now);
    if (health.state() != State.READY) {
      clientReports.pause(now);
    }
    urgent |= probe instanceof ProbeResult.Refused && !health.failed();
  }

  boolean hasNewClients(long now) {
    return now < hasNewClientsUntil;
  }

  int load() {
    return health.answer().map(ProbeResult.Answer::connections).orElse(0)
        + pendingAssignments.count();
  }

  /**
   * The problem to report. An unregistered gateway has none: it left, or the monitor reports it.
   */
  Optional<String> problem() {
    if (!registered) {
      return Optional.empty();
    }
    if (health.failed()) {
      String address = record.probe().getAuthority();
      return health
          .reportableFailure()
          .map(
              reportableFailure ->
                  "Gateway %s %s at %s".formatted(name(), reportableFailure, address));
    }
    return clientReports.confirmed()
        ? Optional.of(
            "Gateway %s passes its probe, but clients cannot connect at %s"
                .formatted(name(), record.ws()))
        : Optional.empty();
  }

  GatewayStatus status() {
    State state = health.state();
    ProbeResult.Answer last =
        health.answer().orElse(new ProbeResult.Answer(name(), false, 0, 0, 0));
    int connections = state == State.UNREACHABLE ? 0 : last.connections();
    return new GatewayStatus(record, state, connections, last.welcomed(), last.sent());
  }
}
