package io.belfry.monitor.admin;

import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Place;
import io.belfry.monitor.state.Request;
import io.belfry.monitor.state.Seat;
import io.belfry.monitor.state.Shelf;
import io.belfry.monitor.state.Silence;
import io.belfry.monitor.store.Mirror;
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
record Snapshot(
    @Nullable Instant at,
    @Nullable Instant ledAt,
    List<String> monitors,
    List<Place> places,
    List<Seat> seats,
    List<Incident> incidents,
    List<Silence> silences,
    List<ChannelState> channels,
    List<Request> requests) {

  static final Snapshot NONE =
      new Snapshot(
          null, null, List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of());

  /** The snapshot that follows this one. */
  Snapshot next(Mirror mirror, Instant now) {
    List<String> running = mirror.monitors();
    return new Snapshot(
        now,
        running.isEmpty() ? ledAt : now,
        running,
        mirror.rows(Shelf.PLACES),
        mirror.rows(Shelf.ROSTER),
        mirror.rows(Shelf.INCIDENTS),
        mirror.rows(Shelf.SILENCES),
        mirror.rows(Shelf.CHANNELS),
        mirror.rows(Shelf.REQUESTS));
  }

  /** The latest time at which a monitor is known to have been watching. */
  @Nullable Instant watchedAt() {
    if (!monitors.isEmpty()) {
      return at;
    }
    return Stream.of(
            Stream.ofNullable(ledAt),
            seats.stream().map(Seat::changed),
            incidents.stream().map(Incident::changed))
        .flatMap(Function.identity())
        .max(Comparator.naturalOrder())
        .orElse(null);
  }
}
