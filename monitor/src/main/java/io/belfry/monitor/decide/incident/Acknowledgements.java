package io.belfry.monitor.decide.incident;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.notice.Acknowledgement;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.table.Index;
import io.belfry.monitor.state.table.Journal;
import io.belfry.monitor.state.table.LeaderState;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/** Gives open incidents their acknowledgements, and ends those. */
public final class Acknowledgements {
  private final Incidents incidents;
  private final Journal journal;
  private final Index<Boolean, Incident> openByAcknowledged;

  public Acknowledgements(LeaderState state, Incidents incidents) {
    this.incidents = incidents;
    journal = state.journal();
    openByAcknowledged = state.incidents().index(Incident::unresolved, Incident::acknowledged);
  }

  /** Replaces an earlier one. The same person and note only extend it, and are no news. */
  public void acknowledge(String incidentId, LeaderRequest request, Instant now) {
    Incident incident = incidents.get(incidentId).filter(Incident::unresolved).orElse(null);
    LeaderRequest.AckTerms terms = request.ack();
    if (incident == null || terms == null) {
      return;
    }
    Acknowledgement earlier = incident.ack();
    if (earlier != null && earlier.id().equals(request.key())) {
      return; // The request is not deleted yet.
    }
    Instant at = now;
    List<String> announcedTo = List.of();
    if (earlier != null
        && !earlier.ended()
        && Objects.equals(earlier.by(), terms.by())
        && Objects.equals(earlier.note(), terms.note())) {
      at = earlier.at();
      announcedTo = earlier.announcedTo();
    }
    Instant until = now.plus(terms.length());
    incidents.update(
        incident.withAck(
            new Acknowledgement(
                request.key(), terms.by(), terms.note(), at, until, false, announcedTo)));
  }

  public void withdraw(String incidentId, Instant now) {
    Incident incident = incidents.get(incidentId).filter(Incident::unresolved).orElse(null);
    if (incident != null && incident.acknowledged()) {
      incidents.update(incident.withAck(requireNonNull(incident.ack()).endedAt(now)));
    }
  }

  public void endExpired(Instant now) {
    for (Incident incident : openByAcknowledged.get(true)) {
      Acknowledgement ack = requireNonNull(incident.ack());
      if (!now.isBefore(ack.until())) {
        incidents.update(incident.withAck(ack.endedAt(ack.until())));
        journal.checkpoint();
      }
    }
  }
}
