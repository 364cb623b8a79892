package io.belfry.monitor.admin;

import io.belfry.monitor.state.Candidate;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.Row;
import io.belfry.monitor.store.RecordCache;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored state as one process read it.
 *
 * @param at absent if it was never read
 * @param ledAt when this process last saw a leader
 * @param monitors the leader first
 */
record StateSnapshot(
    @Nullable Instant at, @Nullable Instant ledAt, List<String> monitors, List<Row> rows) {

  static final StateSnapshot NONE = new StateSnapshot(null, null, List.of(), List.of());

  StateSnapshot next(RecordCache cache, Instant now) {
    List<String> running = cache.monitors();
    return new StateSnapshot(now, running.isEmpty() ? ledAt : now, running, cache.rows(Row.class));
  }

  <T extends Row> List<T> all(Class<T> type) {
    return rows.stream().filter(type::isInstance).map(type::cast).toList();
  }

  void requireUpgradedMonitors() {
    List<String> outdated = Candidate.outdated(all(Candidate.class));
    if (!outdated.isEmpty()) {
      throw new OutdatedMonitorsException(outdated);
    }
  }

  /** The latest time at which a monitor is known to have been watching. */
  @Nullable Instant watchedAt() {
    if (!monitors.isEmpty()) {
      return at;
    }
    return Stream.of(
            Stream.ofNullable(ledAt),
            all(MemberInstance.class).stream().map(MemberInstance::changed),
            all(Incident.class).stream().map(Incident::changed))
        .flatMap(Function.identity())
        .max(Comparator.naturalOrder())
        .orElse(null);
  }
}
