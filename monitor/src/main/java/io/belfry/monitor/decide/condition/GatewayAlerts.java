package io.belfry.monitor.decide.condition;

import static io.belfry.monitor.notice.AlertKind.GATEWAY_UNREACHABLE;
import static io.belfry.monitor.notice.AlertKind.MEMBER_FLAPPING;

import io.belfry.member.format.Problem;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.incident.DeathIncidents;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.decide.incident.Incidents.Cause;
import io.belfry.monitor.decide.roster.Roster;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Journal;
import io.belfry.monitor.state.LeaderState;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberRef;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Turns what dispatchers say about a gateway into one incident, however many say it. If the gateway
 * then dies, {@link DeathIncidents} makes that incident the death's, and reports no longer matter
 * to it.
 */
public final class GatewayAlerts {
  /**
   * A dispatcher also withdraws its report when the gateway is deregistered. This is how long the
   * gateway's member node has to follow before the withdrawal is taken for a recovery.
   */
  private static final Duration LINGER = Duration.ofSeconds(3);

  /** For this long after a gateway came back, a report may still be about its former life. */
  private static final Duration STALE = Duration.ofSeconds(5);

  private final Roster roster;
  private final Incidents incidents;
  private final Journal journal;
  private final Policy policy;

  /** When each incident's last report went, by its id. */
  private final Map<String, Instant> withdrawn = new HashMap<>();

  public GatewayAlerts(LeaderState state, Roster roster, Incidents incidents, Policy policy) {
    this.roster = roster;
    this.incidents = incidents;
    this.policy = policy;
    journal = state.journal();
  }

  public void review(Instant now) {
    Map<MemberRef, String> reports = reports();
    reports.forEach((gateway, summary) -> raise(gateway, summary, now));
    for (Incident incident : incidents.unresolved(GATEWAY_UNREACHABLE)) {
      if (!incident.vacant()) {
        follow(incident, reports.containsKey(incident.who()), now);
        journal.checkpoint();
      }
    }
    withdrawn.keySet().removeIf(id -> incidents.get(id).filter(Incident::unresolved).isEmpty());
  }

  private Map<MemberRef, String> reports() {
    Map<MemberRef, String> reports = new LinkedHashMap<>();
    for (MemberInstance reporter : roster.troubled()) {
      for (Problem problem : reporter.latest().problems()) {
        Problem.Peer peer = problem.unreachable();
        if (peer != null) {
          reports.putIfAbsent(new MemberRef(peer.group(), peer.member()), problem.summary());
        }
      }
    }
    return reports;
  }

  private void raise(MemberRef gateway, String summary, Instant now) {
    MemberInstance seat = roster.live(gateway).stream().findFirst().orElse(null);
    if (seat == null
        || (seat.successor() && now.isBefore(seat.changed().plus(STALE)))
        || incidents.unresolved(gateway, GATEWAY_UNREACHABLE).isPresent()
        || incidents.unresolved(gateway, MEMBER_FLAPPING).isPresent()) {
      return;
    }
    Facts facts = Facts.NONE.withHost(seat.latest().host()).withDetail(summary);
    Duration grace = policy.rule(gateway.group()).grace();
    incidents.open(Cause.of(GATEWAY_UNREACHABLE, seat.key(), gateway, now, facts, grace), now);
    journal.checkpoint();
  }

  private void follow(Incident incident, boolean reported, Instant now) {
    MemberInstance seat = roster.live(incident.subject()).orElse(null);
    if (seat == null) {
      incidents.resolve(incident, Resolution.closed(now));
    } else if (roster.buryIfRestarted(seat, now) || reported) {
      withdrawn.remove(incident.key());
    } else if (!now.isBefore(withdrawn.computeIfAbsent(incident.key(), id -> now).plus(LINGER))) {
      incidents.resolve(incident, Resolution.recovered(now));
    }
  }
}
