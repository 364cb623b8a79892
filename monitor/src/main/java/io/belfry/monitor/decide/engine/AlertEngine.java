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
import io.belfry.monitor.decide.incident.DeathIncidents;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.decide.outbox.Outbox;
import io.belfry.monitor.decide.outbox.OutgoingNotice;
import io.belfry.monitor.decide.outbox.SendResults;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.decide.roster.ReconnectGrace;
import io.belfry.monitor.decide.roster.Roster;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Incident.Phase;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.LeaderState;
import io.belfry.monitor.state.Silence;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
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
  private final Incidents incidents;
  private final DeathIncidents deaths;
  private final Roster roster;
  private final GroupAlerts groups;
  private final ProblemAlerts troubles;
  private final GatewayAlerts reachability;
  private final MonitorAlerts upkeep;
  private final Outbox outbox;

  /** The offset is what {@link ClockOffset} says to add to the stored deadlines. */
  public AlertEngine(
      LeaderState state,
      Policy policy,
      String name,
      ReconnectGrace leniency,
      RandomGenerator random,
      Duration offset,
      Instant now) {
    this.state = state;
    deadlines = new StoredDeadlines(state, policy);
    deadlines.move(offset, now);
    silences = new SilenceTimes(state.journal(), offset);
    incidents = new Incidents(state, random);
    deaths = new DeathIncidents(state, incidents, policy);
    roster = new Roster(state, deaths, policy, leniency, now);
    groups = new GroupAlerts(state, roster, incidents, policy);
    troubles = new ProblemAlerts(roster, incidents, policy.tuning());
    reachability = new GatewayAlerts(state, roster, incidents, policy);
    upkeep = new MonitorAlerts(state, incidents, policy.tuning(), name);
    outbox = new Outbox(state, incidents, policy, roster::count);
    groups.dropUnwatched(now);
  }

  public List<OutgoingNotice> step(
      Instant now,
      Observation seen,
      Collection<Silence> storedSilences,
      Collection<LeaderRequest> requests,
      SendResults mail) {
    incidents.obey(silences.update(storedSilences, now), now);
    int unresolved = incidents.count(Phase.GRACE) + incidents.count(Phase.OPEN);
    deadlines.recordClock(unresolved > 0 || !storedSilences.isEmpty(), now);
    incidents.endGrace(now);
    file(mail, now);
    groups.record(seen.places());
    roster.apply(seen, now);
    requests.forEach(request -> grant(request, now));
    reachability.review(now);
    if (!troubles.review(now)) {
      upkeep.overflowed(now);
    }
    deaths.endLoops(now);
    groups.review(now);
    upkeep.reviewChannels(now);
    upkeep.trim(now);
    roster.tidy(now);
    return outbox.compose(mail.busy(), now);
  }

  /** Records what was delivered and no more: the last step of a leader that is stopping. */
  public void file(SendResults mail, Instant now) {
    mail.receipts().forEach(receipt -> outbox.file(receipt, now));
  }

  private void grant(LeaderRequest request, Instant now) {
    for (String target : request.targets()) {
      switch (request.action()) {
        case FORGET -> incidents.get(target).ifPresent(incident -> forget(incident, now));
        case CHANNELS_WORK -> outbox.works(target);
        case REPORT_LOSS -> upkeep.stateLost(target, now);
      }
      state.journal().checkpoint();
    }
  }

  private void forget(Incident incident, Instant now) {
    if (incident.unresolved()
        && (incident.kind() != GROUP_BELOW_MINIMUM || groups.forget(incident.who().group()))) {
      incidents.resolve(incident, Resolution.forgotten(now));
    }
  }

  /** The silences to delete, so that no step back of a clock can bring them into force again. */
  public List<Silence> expiredSilences(Instant now) {
    return silences.expired(now);
  }

  /** Whether it will take a member for alive because ZooKeeper has not expired its session. */
  public boolean awaitsExpiry() {
    return roster.awaitsExpiry();
  }

  public List<GroupFolder> places() {
    return state.places().all();
  }

  public Optional<GroupFolder> place(String key) {
    return state.places().get(key);
  }

  /** How many children the place's folder should have. */
  public int nodesAt(GroupFolder place) {
    return roster.at(place).stream().mapToInt(seat -> seat.nodes().size()).sum();
  }

  public boolean knows(String seat) {
    return state.roster().get(seat).isPresent();
  }

  /**
   * Whether a missing node may be in the middle of being made again; see {@link ReconnectGrace}.
   */
  public boolean mayRegisterAgain(String seat, Instant now) {
    return roster.mayRegisterAgain(seat, now);
  }
}
