package io.belfry.monitor.decide.condition;

import static io.belfry.monitor.notice.AlertKind.GROUP_BELOW_MINIMUM;
import static io.belfry.monitor.notice.AlertKind.GROUP_UNREADABLE;

import io.belfry.monitor.decide.Coverage;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.decide.incident.Incidents.Cause;
import io.belfry.monitor.decide.roster.Roster;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.GroupFolder.Access;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Index;
import io.belfry.monitor.state.Journal;
import io.belfry.monitor.state.LeaderState;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Keeps the list of places, and the incidents about whole groups: too small, or unreadable. */
public final class GroupAlerts {
  private final Table<GroupFolder> places;
  private final Index<String, GroupFolder> byGroup;
  private final Journal journal;
  private final Roster roster;
  private final Incidents incidents;
  private final Policy policy;

  public GroupAlerts(LeaderState state, Roster roster, Incidents incidents, Policy policy) {
    this.roster = roster;
    this.incidents = incidents;
    this.policy = policy;
    places = state.places();
    byGroup = places.index(place -> place.access() != Access.EXPANDED, GroupFolder::group);
    journal = state.journal();
  }

  /**
   * Lets go of whatever was stored for a path that the configuration no longer names. The other
   * places may have been stored under other channels, so they are recorded again.
   */
  public void dropUnwatched(Instant now) {
    for (GroupFolder place : places.all()) {
      if (!policy.watches(place)) {
        roster.drop(place);
        for (Incident incident : incidents.unresolvedIn(place.group())) {
          incidents.resolve(incident, Resolution.closed(now));
          journal.checkpoint();
        }
        places.remove(place.key());
      }
    }
    record(places.all());
  }

  public void record(List<GroupFolder> seen) {
    for (GroupFolder place : seen) {
      places.put(place.withUncovered(!Coverage.covers(policy, place.group())));
      journal.checkpoint();
    }
  }

  /** Stops expecting a group that a {@code *} once found. Returns false if it is no such group. */
  public boolean forget(String group) {
    List<GroupFolder> vanished =
        byGroup.get(group).stream().filter(GroupFolder::vanishedMatch).toList();
    vanished.forEach(place -> places.remove(place.key()));
    return !vanished.isEmpty();
  }

  public void review(Instant now) {
    List<Cause> shortfalls = new ArrayList<>();
    List<Cause> unreadable = new ArrayList<>();
    for (GroupFolder place : byGroup.all()) {
      MemberRef who = new MemberRef(place.group(), null);
      if (place.troubled()) {
        Facts facts = Facts.NONE.withDetail(place.note());
        unreadable.add(Cause.of(GROUP_UNREADABLE, who.group(), who, now, facts, Duration.ZERO));
      }
      if (roster.count(who.group()) < place.minimum() && countable(who)) {
        Facts facts = Facts.NONE.withLeft(roster.count(who.group())).withMinimum(place.minimum());
        Duration grace = policy.rule(who.group()).grace();
        shortfalls.add(Cause.of(GROUP_BELOW_MINIMUM, who.group(), who, now, facts, grace));
      } else if (obsolete(place)) {
        places.remove(place.key());
        journal.checkpoint();
      }
    }
    incidents.match(GROUP_UNREADABLE, unreadable, incident -> ending(incident, now), now);
    incidents.match(GROUP_BELOW_MINIMUM, shortfalls, incident -> ending(incident, now), now);
  }

  /** An unreadable group's size is unknown: it neither begins nor ends a shortfall. */
  private boolean countable(MemberRef group) {
    return byGroup.get(group.group()).stream().noneMatch(p -> p.access() == Access.UNREADABLE)
        || incidents.unresolved(group, GROUP_BELOW_MINIMUM).isPresent();
  }

  private boolean obsolete(GroupFolder place) {
    return place.access() == Access.MISSING
        && !policy.declares(place)
        && (byGroup.count(place.group()) > 1 || incidents.oldestVacancy(place.group()).isEmpty());
  }

  private Resolution ending(Incident incident, Instant now) {
    boolean watched = byGroup.count(incident.who().group()) > 0;
    return watched ? Resolution.recovered(now) : Resolution.closed(now);
  }
}
