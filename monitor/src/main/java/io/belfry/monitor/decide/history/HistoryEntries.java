package io.belfry.monitor.decide.history;

import io.belfry.monitor.notice.Acknowledgement;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Told;
import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.monitor.state.job.Job;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes each kind of entry. */
final class HistoryEntries {
  private HistoryEntries() {}

  static HistoryEntry incident(Incident incident) {
    return of(incident, incident.kind().label(), incident.alert().resolution(), Told.of(incident));
  }

  static HistoryEntry forgiven(Incident death, Resolution end) {
    return of(death, HistoryEntry.FORGIVEN, end, null);
  }

  private static HistoryEntry of(
      Incident incident, String kind, @Nullable Resolution end, @Nullable List<Told> told) {
    Alert alert = incident.alert();
    Acknowledgement ack = incident.ack();
    return new HistoryEntry(
        alert.id(),
        kind,
        alert.group(),
        alert.member(),
        alert.since(),
        alert.facts(),
        end == null ? null : end.at(),
        end == null ? null : end.cause().name().toLowerCase(Locale.ROOT),
        null,
        told,
        ack == null ? null : new HistoryEntry.LastAck(ack.by(), ack.note(), ack.at(), ack.until()));
  }

  static HistoryEntry left(String id, MemberRef ref, Facts facts, Instant at) {
    return new HistoryEntry(
        id, HistoryEntry.LEFT, ref.group(), ref.member(), at, facts, null, null, null, null, null);
  }

  static HistoryEntry run(String id, MemberRef ref, Job.Run run) {
    return new HistoryEntry(
        id,
        HistoryEntry.JOB_RUN,
        ref.group(),
        ref.member(),
        Objects.requireNonNullElse(run.started(), run.ended()),
        Facts.NONE.withExitStatus(run.exitStatus()).withOutput(run.output()),
        run.ended(),
        null,
        run.succeeded(),
        null,
        null);
  }
}
