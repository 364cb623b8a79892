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
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.table.Index;
import io.belfry.monitor.state.table.Journal;
import io.belfry.monitor.state.table.LeaderState;
import io.belfry.monitor.state.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Keeps the list of folders, and the incidents about whole groups: too small, or unreadable. */
public final class GroupAlerts {
  private final Table<GroupFolder> folders;
  private final Index<String, GroupFolder> byGroup;
  private final Journal journal;
  private final Roster roster;
  private final Incidents incidents;
  private final Policy policy;

  public GroupAlerts(LeaderState state, Roster roster, Incidents incidents, Policy policy) {
    this.roster = roster;
    this.incidents = incidents;
    this.policy = policy;
    folders = state.folders();
    byGroup = folders.index(GroupFolder::holdsGroup, GroupFolder::group);
    journal = state.journal();
  }

  /**
   * Removes what was stored for a path that the configuration no longer names. The other folders
   * are recorded again, because the channels that cover them may have changed.
   */
  public void dropUnwatched(Instant now) {
    for (GroupFolder folder : folders.all()) {
      if (!policy.watches(folder)) {
        roster.drop(folder);
        for (Incident incident : incidents.unresolvedIn(folder.group())) {
          if (!incident.kind().aboutJob()) {
            incidents.resolve(incident, Resolution.closed(now));
            journal.checkpoint();
          }
        }
        folders.remove(folder.key());
      }
    }
    record(folders.all());
  }

  public void record(List<GroupFolder> seen) {
    for (GroupFolder folder : seen) {
      folders.put(
          folder.withPolicy(
              !Coverage.covers(policy, folder.group()), policy.rule(folder.group()).runbook()));
      journal.checkpoint();
    }
  }

  /** Stops expecting a group that a {@code *} once found. Returns false if it is no such group. */
  public boolean forget(String group) {
    List<GroupFolder> vanished =
        byGroup.get(group).stream().filter(GroupFolder::vanishedMatch).toList();
    vanished.forEach(folder -> folders.remove(folder.key()));
    return !vanished.isEmpty();
  }

  public void evaluate(Instant now) {
    List<Cause> shortfalls = new ArrayList<>();
    List<Cause> unreadable = new ArrayList<>();
    for (GroupFolder folder : byGroup.all()) {
      MemberRef ref = new MemberRef(folder.group(), null);
      if (folder.unreadable()) {
        Facts facts = Facts.NONE.withDetail(folder.note());
        unreadable.add(Cause.of(GROUP_UNREADABLE, ref.group(), ref, now, facts, Duration.ZERO));
      }
      if (roster.count(ref.group()) < folder.minimum() && countable(ref)) {
        Facts facts = Facts.NONE.withLeft(roster.count(ref.group())).withMinimum(folder.minimum());
        Duration grace = policy.rule(ref.group()).grace();
        shortfalls.add(Cause.of(GROUP_BELOW_MINIMUM, ref.group(), ref, now, facts, grace));
      } else if (obsolete(folder)) {
        folders.remove(folder.key());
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

  private boolean obsolete(GroupFolder folder) {
    return folder.access() == Access.MISSING
        && !policy.declares(folder)
        && (byGroup.count(folder.group()) > 1
            || incidents.oldestOpenDeath(folder.group()).isEmpty());
  }

  private Resolution ending(Incident incident, Instant now) {
    boolean watched = byGroup.count(incident.ref().group()) > 0;
    return watched ? Resolution.recovered(now) : Resolution.closed(now);
  }
}
