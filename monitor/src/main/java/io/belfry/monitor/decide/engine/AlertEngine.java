package io.belfry.monitor.decide.engine;

import static io.belfry.monitor.notice.AlertKind.GROUP_BELOW_MINIMUM;

import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.clock.ClockOffset;
import io.belfry.monitor.decide.clock.SilenceTimes;
import io.belfry.monitor.decide.clock.StoredDeadlines;
import io.belfry.monitor.decide.condition.GatewayAlerts;
import io.belfry.monitor.decide.condition.GroupAlerts;
import io.belfry.monitor.decide.condition.MonitorAlerts;
import io.belfry.monitor.decide.condition.ProblemAlerts;
import io.belfry.monitor.decide.history.HistoryRecorder;
import io.belfry.monitor.decide.incident.Acknowledgements;
import io.belfry.monitor.decide.incident.DeathIncidents;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.decide.job.JobAlerts;
import io.belfry.monitor.decide.lease.Absences;
import io.belfry.monitor.decide.lease.Leases;
import io.belfry.monitor.decide.outbox.AckLinks;
import io.belfry.monitor.decide.outbox.Outbox;
import io.belfry.monitor.decide.outbox.OutgoingNotice;
import io.belfry.monitor.decide.outbox.SendResults;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.decide.roster.ReconnectGrace;
import io.belfry.monitor.decide.roster.Roster;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Incident.Phase;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.Silence;
import io.belfry.monitor.state.table.LeaderState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * The leader's state machine. A step changes the {@link LeaderState} and returns notices; the
 * caller stores the state's journal first and sends them only then. If storing fails, the caller
 * throws this object away and starts from what is stored. Owned by the monitor's thread.
 */
public final class AlertEngine {
  private final LeaderState state;
  private final StoredDeadlines deadlines;
  private final SilenceTimes silences;
  private final HistoryRecorder history;
  private final Incidents incidents;
  private final Acknowledgements acks;
  private final DeathIncidents deaths;
  private final Roster roster;
  private final GroupAlerts groupAlerts;
  private final ProblemAlerts problemAlerts;
  private final GatewayAlerts gatewayAlerts;
  private final MonitorAlerts monitorAlerts;
  private final Absences absences;
  private final Leases leases;
  private final JobAlerts jobAlerts;
  private final Outbox outbox;

  /** The offset is what {@link ClockOffset} says to add to the stored deadlines. */
  public AlertEngine(
      LeaderState state,
      Policy policy,
      String name,
      ReconnectGrace reconnectGrace,
      RandomGenerator random,
      Duration offset,
      Instant now) {
    this.state = state;
    deadlines = new StoredDeadlines(state, policy);
    deadlines.move(offset, now);
    silences = new SilenceTimes(state.journal(), offset);
    history = new HistoryRecorder(state, name, random);
    history.closeOrphans();
    incidents = new Incidents(state, history, random);
    acks = new Acknowledgements(state, incidents);
    deaths = new DeathIncidents(state, incidents, policy);
    roster = new Roster(state, deaths, history, policy, reconnectGrace, now);
    groupAlerts = new GroupAlerts(state, roster, incidents, policy);
    problemAlerts = new ProblemAlerts(roster, incidents, policy.tuning());
    gatewayAlerts = new GatewayAlerts(state, roster, incidents, policy);
    monitorAlerts = new MonitorAlerts(state, incidents, history, policy.tuning(), name);
    absences = new Absences(state, now);
    leases = new Leases(state, absences, random, now);
    jobAlerts = new JobAlerts(state, incidents, history, policy, offset, now);
    outbox =
        new Outbox(
            state,
            incidents,
            policy,
            roster::count,
            new AckLinks(state.journal(), incidents, policy, random));
    groupAlerts.dropUnwatched(now);
  }

  /**
   * Takes over what an engine with another policy knew only in memory. Call it before the first
   * step, and only if Belfry was not away between the two.
   */
  public void continueFrom(AlertEngine previous) {
    deaths.continueFrom(previous.deaths);
    roster.continueFrom(previous.roster);
    absences.continueFrom(previous.absences);
    leases.continueFrom(previous.leases);
    jobAlerts.continueFrom(previous.jobAlerts);
  }

  public List<OutgoingNotice> step(
      Instant now,
      Observation seen,
      CheckIns checkIns,
      Collection<Silence> storedSilences,
      Collection<LeaderRequest> requests,
      SendResults results) {
    incidents.applySilences(silences.update(storedSilences, now), now);
    int unresolved = incidents.count(Phase.GRACE) + incidents.count(Phase.OPEN);
    deadlines.recordClock(
        unresolved > 0 || !storedSilences.isEmpty() || state.jobs().size() > 0, now);
    incidents.endGrace(now);
    acks.endExpired(now);
    recordResults(results, now);
    groupAlerts.record(seen.folders());
    roster.apply(seen, now);
    leases.step(seen, checkIns.receivers(), checkIns.ownSilence(), now);
    jobAlerts.wasAway(checkIns.allowed() ? absences.lastAway() : now);
    if (checkIns.allowed()) {
      jobAlerts.step(checkIns.pings(), checkIns.asOf(), now);
    }
    // By action: only a stored acknowledgement can be withdrawn, so one that waits is the later.
    requests.stream()
        .sorted(Comparator.comparing(LeaderRequest::action))
        .forEach(request -> execute(request, now));
    gatewayAlerts.evaluate(now);
    if (!problemAlerts.evaluate(now)) {
      monitorAlerts.overflowed(now);
    }
    deaths.endLoops(now);
    groupAlerts.evaluate(now);
    monitorAlerts.evaluateChannels(now);
    monitorAlerts.trim(now);
    roster.prune(leases.undelayedFrom(), now);
    return outbox.compose(results.busy(), now);
  }

  /** Only records the results. A leader that is stopping calls this instead of a last step. */
  public void recordResults(SendResults results, Instant now) {
    results.finished().forEach(result -> outbox.recordResult(result, now));
  }

  private void execute(LeaderRequest request, Instant now) {
    for (String target : request.targets()) {
      switch (request.action()) {
        case FORGET -> incidents.get(target).ifPresent(incident -> forget(incident, now));
        case CHANNELS_WORK -> outbox.clearFailure(target);
        case REPORT_LOSS -> monitorAlerts.stateLost(target, now);
        case END_ACK -> acks.withdraw(target, now);
        case ACK -> acks.acknowledge(target, request, now);
      }
      state.journal().checkpoint();
    }
  }

  private void forget(Incident incident, Instant now) {
    if (incident.unresolved()
        && (incident.kind() != GROUP_BELOW_MINIMUM || groupAlerts.forget(incident.ref().group()))) {
      incidents.resolve(incident, Resolution.forgotten(now));
    }
  }

  /** The silences to delete, so that no step back of a clock can bring them into force again. */
  public List<Silence> expiredSilences(Instant now) {
    return silences.expired(now);
  }

  public HistoryRecorder history() {
    return history;
  }

  public Leases leases() {
    return leases;
  }

  public JobAlerts jobAlerts() {
    return jobAlerts;
  }

  public Roster roster() {
    return roster;
  }
}
