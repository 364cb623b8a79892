package io.belfry.monitor.notice;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Somebody has taken an incident, so it is not escalated and brings no reminders.
 *
 * @param id that of the request which made it
 * @param ended whether it expired or was withdrawn while the incident was open. Stored, so that no
 *     step back of a clock brings it into force again
 * @param announcedTo the channels that have heard who took it
 */
public record Acknowledgement(
    String id,
    @Nullable String by,
    @Nullable String note,
    Instant at,
    Instant until,
    boolean ended,
    List<String> announcedTo) {

  public Acknowledgement {
    Stream.of(id, at, until).forEach(Objects::requireNonNull);
    announcedTo = List.copyOf(announcedTo);
  }

  public Acknowledgement endedAt(Instant time) {
    return new Acknowledgement(id, by, note, at, time, true, announcedTo);
  }

  public Acknowledgement withUntil(Instant time) {
    return new Acknowledgement(id, by, note, at, time, ended, announcedTo);
  }

  public Acknowledgement announced(String channel) {
    List<String> channels =
        Stream.concat(announcedTo.stream(), Stream.of(channel)).distinct().toList();
    return new Acknowledgement(id, by, note, at, until, ended, channels);
  }
}
