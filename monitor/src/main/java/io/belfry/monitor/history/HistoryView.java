package io.belfry.monitor.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Wording;
import io.belfry.monitor.state.Told;
import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.monitor.state.history.HistoryEntry.LastAck;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An entry as {@code /v1/history} gives it. Absent fields are left out.
 *
 * @param summary what happened, but not how it ended; absent for a leave or a run
 * @param deaths how often a flapping member has died, or a job has failed in a row
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record HistoryView(
    String id,
    String kind,
    @Nullable String group,
    @Nullable String member,
    Instant at,
    @Nullable String summary,
    @Nullable String host,
    @Nullable Integer exitStatus,
    @Nullable String output,
    @Nullable Integer deaths,
    @Nullable Instant endedAt,
    @Nullable String resolution,
    @Nullable Boolean succeeded,
    @Nullable List<Told> told,
    @Nullable LastAck ack) {

  public static HistoryView of(HistoryEntry entry, Language language) {
    Facts facts = entry.facts();
    Optional<AlertKind> fault =
        entry.kind().equals(HistoryEntry.FORGIVEN)
            ? Optional.of(AlertKind.MEMBER_DOWN)
            : AlertKind.ofLabel(entry.kind());
    String summary =
        fault
            .map(
                kind ->
                    Alert.firing(
                        entry.id(), kind, entry.group(), entry.member(), entry.at(), facts))
            .map(alert -> Wording.summary(alert, language))
            .orElse(null);
    return new HistoryView(
        entry.id(),
        entry.kind(),
        entry.group(),
        entry.member(),
        entry.at(),
        summary,
        facts.host(),
        facts.exitStatus(),
        facts.output(),
        facts.deaths(),
        entry.endedAt(),
        entry.resolution(),
        entry.succeeded(),
        entry.told(),
        entry.ack());
  }
}
