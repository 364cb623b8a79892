package io.belfry.monitor.admin;

import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.Silence;
import io.belfry.monitor.store.RecordCache;
import io.belfry.monitor.store.format.RecordType;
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
    @Nullable Instant at,
    @Nullable Instant ledAt,
    List<String> monitors,
    List<GroupFolder> places,
    List<MemberInstance> seats,
    List<Incident> incidents,
    List<Silence> silences,
    List<ChannelState> channels,
    List<LeaderRequest> requests) {

  static final StateSnapshot NONE =
      new StateSnapshot(
          null, null, List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of());

  /** The snapshot that follows this one. */
  StateSnapshot next(RecordCache mirror, Instant now) {
    List<String> running = mirror.monitors();
    return new StateSnapshot(
        now,
        running.isEmpty() ? ledAt : now,
        running,
        mirror.rows(RecordType.FOLDERS),
        mirror.rows(RecordType.ROSTER),
        mirror.rows(RecordType.INCIDENTS),
        mirror.rows(RecordType.SILENCES),
        mirror.rows(RecordType.CHANNELS),
        mirror.rows(RecordType.REQUESTS));
  }

  /** The latest time at which a monitor is known to have been watching. */
  @Nullable Instant watchedAt() {
    if (!monitors.isEmpty()) {
      return at;
    }
    return Stream.of(
            Stream.ofNullable(ledAt),
            seats.stream().map(MemberInstance::changed),
            incidents.stream().map(Incident::changed))
        .flatMap(Function.identity())
        .max(Comparator.naturalOrder())
        .orElse(null);
  }
}
