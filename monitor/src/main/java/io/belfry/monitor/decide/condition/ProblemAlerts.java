package io.belfry.monitor.decide.condition;

import static io.belfry.monitor.notice.AlertKind.MEMBER_PROBLEM;
import static io.belfry.monitor.notice.AlertKind.MEMBER_STALLED;

import io.belfry.member.format.Problem;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.decide.incident.Incidents.Cause;
import io.belfry.monitor.decide.roster.Roster;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberInstance;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps an incident open for each stall and problem that a live member states about itself. */
public final class ProblemAlerts {
  private static final String SEPARATOR = "/";

  private final Roster roster;
  private final Incidents incidents;
  private final int limitPerKind;

  /** Stalls and problems may each use a quarter of the alert limit, leaving half for deaths. */
  public ProblemAlerts(Roster roster, Incidents incidents, Tuning tuning) {
    this.roster = roster;
    this.incidents = incidents;
    limitPerKind = Math.max(1, tuning.openAlerts() / 4);
  }

  /** Returns false if some were not opened because of the limit. */
  public boolean evaluate(Instant now) {
    List<Cause> stalls = new ArrayList<>();
    List<Cause> problems = new ArrayList<>();
    for (MemberInstance instance : roster.withProblems()) {
      Instant stalledSince = instance.latest().stalledSince();
      if (stalledSince != null) {
        // A time that no channel can format would block every alert behind it.
        boolean plausible = !stalledSince.isBefore(Instant.EPOCH) && !stalledSince.isAfter(now);
        stalls.add(cause(MEMBER_STALLED, instance, "", plausible ? stalledSince : now, null));
      }
      for (Problem problem : instance.latest().problems()) {
        if (problem.unreachable() == null) {
          problems.add(cause(MEMBER_PROBLEM, instance, problem.key(), now, problem.summary()));
        }
      }
    }
    match(MEMBER_STALLED, stalls, now);
    match(MEMBER_PROBLEM, problems, now);
    return stalls.size() <= limitPerKind && problems.size() <= limitPerKind;
  }

  private void match(AlertKind kind, List<Cause> causes, Instant now) {
    if (causes.size() > limitPerKind) {
      // Open ones come first, or they would be reported as resolved.
      Set<String> open =
          incidents.unresolved(kind).stream().map(Incident::subject).collect(Collectors.toSet());
      causes.sort(Comparator.comparing(cause -> !open.contains(cause.subject())));
      causes.subList(limitPerKind, causes.size()).clear();
    }
    incidents.match(kind, causes, incident -> ending(incident, now), now);
  }

  private Resolution ending(Incident incident, Instant now) {
    String key = incident.subject().substring(0, incident.subject().indexOf(SEPARATOR));
    return roster.live(key).isPresent() ? Resolution.recovered(now) : Resolution.closed(now);
  }

  private static Cause cause(
      AlertKind kind, MemberInstance instance, String key, Instant since, @Nullable String detail) {
    Facts facts = Facts.NONE.withHost(instance.latest().host()).withDetail(detail);
    return Cause.of(
        kind, instance.key() + SEPARATOR + key, instance.ref(), since, facts, Duration.ZERO);
  }
}
