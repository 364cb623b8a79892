package io.belfry.monitor.decide.condition;

import static io.belfry.monitor.notice.AlertKind.GATEWAY_UNREACHABLE;
import static io.belfry.monitor.notice.AlertKind.MEMBER_FLAPPING;

import io.belfry.member.format.Problem;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.decide.incident.Incidents.Cause;
import io.belfry.monitor.decide.roster.Roster;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.table.Journal;
import io.belfry.monitor.state.table.LeaderState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Opens one incident for a gateway that dispatchers cannot reach, however many report it. If the
 * gateway then dies, the same incident becomes its death, and reports no longer affect it.
 */
public final class GatewayAlerts {
  /**
   * A dispatcher also withdraws its report when the gateway deregisters. So a withdrawal counts as
   * a recovery only if the gateway's member node still exists this much later.
   */
  private static final Duration RECOVERY_DELAY = Duration.ofSeconds(3);

  /** For this long after a gateway came back, a report may still be about its previous instance. */
  private static final Duration STALE_REPORT_WINDOW = Duration.ofSeconds(5);

  private final Roster roster;
  private final Incidents incidents;
  private final Journal journal;
  private final Policy policy;

  /** When each incident's last report was withdrawn, by its id. */
  private final Map<String, Instant> withdrawn = new HashMap<>();

  public GatewayAlerts(LeaderState state, Roster roster, Incidents incidents, Policy policy) {
    this.roster = roster;
    this.incidents = incidents;
    this.policy = policy;
    journal = state.journal();
  }

  public void evaluate(Instant now) {
    Map<MemberRef, String> reports = reports();
    reports.forEach((gateway, summary) -> raise(gateway, summary, now));
    for (Incident incident : incidents.unresolved(GATEWAY_UNREACHABLE)) {
      if (!incident.memberDead()) {
        follow(incident, reports.containsKey(incident.ref()), now);
        journal.checkpoint();
      }
    }
    withdrawn.keySet().removeIf(id -> incidents.get(id).filter(Incident::unresolved).isEmpty());
  }

  private Map<MemberRef, String> reports() {
    Map<MemberRef, String> reports = new LinkedHashMap<>();
    for (MemberInstance reporter : roster.withProblems()) {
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
    MemberInstance instance = roster.oldestLive(gateway).orElse(null);
    if (instance == null
        || (instance.successor() && now.isBefore(instance.changed().plus(STALE_REPORT_WINDOW)))
        || incidents.unresolved(gateway, GATEWAY_UNREACHABLE).isPresent()
        || incidents.unresolved(gateway, MEMBER_FLAPPING).isPresent()) {
      return;
    }
    Facts facts = Facts.NONE.withHost(instance.latest().host()).withDetail(summary);
    Duration grace = policy.rule(gateway.group()).grace();
    incidents.open(Cause.of(GATEWAY_UNREACHABLE, instance.key(), gateway, now, facts, grace), now);
    journal.checkpoint();
  }

  private void follow(Incident incident, boolean reported, Instant now) {
    MemberInstance instance = roster.live(incident.subject()).orElse(null);
    if (instance == null) {
      incidents.resolve(incident, Resolution.closed(now));
    } else if (roster.markDeadIfRestarted(instance, now) || reported) {
      withdrawn.remove(incident.key());
    } else if (!now.isBefore(
        withdrawn.computeIfAbsent(incident.key(), id -> now).plus(RECOVERY_DELAY))) {
      incidents.resolve(incident, Resolution.recovered(now));
    }
  }
}
