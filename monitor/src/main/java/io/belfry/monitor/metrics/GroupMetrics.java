package io.belfry.monitor.metrics;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.belfry.monitor.admin.MemberState;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.job.Job;
import io.belfry.monitor.state.table.Journal.Change;
import io.belfry.monitor.state.table.LeaderState;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** The leader's metrics for each group. Owned by the monitor's thread. */
public final class GroupMetrics {
  /** Workers name their own groups, so further ones are summed under {@link #OTHER}. */
  static final int MAX_GROUPS = 500;

  static final String OTHER = "(other)";

  /** Counting visits every member, and a mass restart has many cycles in a second. */
  private static final long COUNT_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final GaugeFamily members;
  private final GaugeFamily alerts;
  private final CounterFamily deaths;
  private final Set<String> named = new LinkedHashSet<>();
  private boolean stale = true;
  private long countedAt = System.nanoTime() - COUNT_EVERY_NANOS;

  public GroupMetrics(MeterRegistry meters) {
    members = new GaugeFamily("belfry.group.members", "Members of a group in each state", meters);
    alerts =
        new GaugeFamily(
            "belfry.group.alerts.open",
            "Alerts that are firing about a group, its members or its jobs",
            meters);
    deaths =
        new CounterFamily(
            "belfry.group.deaths", "Members of a group that ended without a clean leave", meters);
  }

  /** Call after each cycle, with what that has stored. */
  public void update(LeaderState state, List<Change> changes) {
    for (Change change : changes) {
      if (change.before() instanceof MemberInstance before
          && change.after() instanceof MemberInstance after
          && before.live()
          && !after.live()
          && after.phase() != MemberInstance.Phase.LEFT) {
        deaths.increment(tags(after.group()));
      }
    }
    stale |= !changes.isEmpty();
    if (stale && System.nanoTime() - countedAt >= COUNT_EVERY_NANOS) {
      count(state);
      stale = false;
      countedAt = System.nanoTime();
    }
  }

  /** This monitor no longer leads. */
  public void clear() {
    members.set(Map.of());
    alerts.set(Map.of());
    deaths.keep(Set.of());
    named.clear();
    stale = true;
  }

  private void count(LeaderState state) {
    List<MemberInstance> live = state.roster().all().stream().filter(MemberInstance::live).toList();
    List<Incident> unresolved =
        state.incidents().all().stream()
            .filter(one -> one.unresolved() && one.alert().group() != null)
            .toList();
    Set<String> groups =
        Stream.of(
                state.folders().all().stream()
                    .filter(GroupFolder::holdsGroup)
                    .map(GroupFolder::group),
                state.jobs().all().stream().map(Job::group),
                live.stream().map(MemberInstance::group),
                unresolved.stream().map(incident -> incident.ref().group()))
            .flatMap(Function.identity())
            .collect(toSet());
    named.retainAll(groups);

    Map<Tags, Double> byState = new HashMap<>();
    Map<Tags, Double> open = new HashMap<>();
    for (String group : groups.stream().sorted().toList()) {
      MemberState.LABELS.forEach(label -> byState.put(tags(group).and("state", label), 0.0));
      open.put(tags(group), 0.0);
    }
    Map<MemberRef, List<Incident>> byMember =
        unresolved.stream().collect(groupingBy(Incident::ref));
    for (MemberInstance member : live) {
      String label = MemberState.of(member, byMember).label();
      byState.merge(tags(member.group()).and("state", label), 1.0, Double::sum);
    }
    for (Incident incident : unresolved) {
      Tags group = tags(incident.ref().group());
      if (incident.memberDead()) {
        byState.merge(group.and("state", "down"), 1.0, Double::sum);
      }
      if (incident.phase() == Incident.Phase.OPEN) {
        open.merge(group, 1.0, Double::sum);
      }
    }
    members.set(byState);
    alerts.set(open);
    deaths.keep(open.keySet());
  }

  /** A group keeps its own series for as long as it exists. */
  private Tags tags(String group) {
    if (named.size() < MAX_GROUPS) {
      named.add(group);
    }
    return Tags.of("group", named.contains(group) ? group : OTHER);
  }
}
