package io.belfry.monitor.state;

import io.belfry.monitor.state.Incident.Delivery;
import io.belfry.monitor.state.Incident.Stage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * When a channel first took an incident's alert, or its resolution.
 *
 * @param status {@code firing} or {@code resolved}
 */
public record Told(String channel, String status, Instant at) {
  /** Oldest first. A send that may not have arrived is left out. */
  public static List<Told> of(Incident incident) {
    List<Told> told = new ArrayList<>();
    for (var entry : incident.deliveries().entrySet()) {
      Delivery delivery = entry.getValue();
      Instant fired = delivery.firstFiring();
      if (fired != null) {
        told.add(new Told(entry.getKey(), "firing", fired));
      }
      if (delivery.stage() == Stage.RESOLUTION_DELIVERED) {
        told.add(new Told(entry.getKey(), "resolved", delivery.at()));
      }
    }
    told.sort(Comparator.comparing(Told::at).thenComparing(Told::channel));
    return List.copyOf(told);
  }
}
