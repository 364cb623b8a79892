package io.belfry.monitor.state.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.state.Row;
import io.belfry.monitor.state.Told;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened. It holds no wording, so that it can be read in any language.
 *
 * @param id an incident's entry has the id of its alerts
 * @param kind an alert's kind, or one of the constants here
 * @param group absent if it is about Belfry itself
 * @param at when it began. It never changes, since pages are cut by it
 * @param endedAt absent for a leave, and while an incident is open
 * @param told present for an incident
 */
public record HistoryEntry(
    String id,
    String kind,
    @Nullable String group,
    @Nullable String member,
    Instant at,
    Facts facts,
    @Nullable Instant endedAt,
    @Nullable String resolution,
    @Nullable Boolean succeeded,
    @Nullable List<Told> told,
    @Nullable LastAck ack)
    implements Row {
  public static final String FORGIVEN = "forgiven";
  public static final String LEFT = "left";
  public static final String JOB_RUN = "job-run";

  /** An incident's latest acknowledgement, in force or not. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record LastAck(@Nullable String by, @Nullable String note, Instant at, Instant until) {}

  public HistoryEntry {
    Stream.of(id, kind, at, facts).forEach(Objects::requireNonNull);
    // As exact as the database's column, so that this time can be given as since or before.
    at = at.truncatedTo(ChronoUnit.MILLIS);
  }

  @Override
  public String key() {
    return id;
  }

  /** From when {@code history.keep} counts. Absent while it is open. */
  public @Nullable Instant overAt() {
    return kind.equals(LEFT) ? at : endedAt;
  }

  public HistoryEntry ended(Instant endedAt, String resolution) {
    return new HistoryEntry(
        id, kind, group, member, at, facts, endedAt, resolution, succeeded, told, ack);
  }
}
