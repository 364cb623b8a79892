package io.belfry.monitor.notice;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One message to one channel. It may hold thousands of alerts: a short channel counts what it has
 * no room to name.
 *
 * @param at when this attempt is made
 * @param alerts at least one. A firing alert followed by its own resolution reads as "died and is
 *     back"
 * @param consoleUrl where on-call can see more
 * @param ackUrl the link that acknowledges its open incidents. Only mail and chat get one
 * @param lastToday whether this notice uses up the channel's daily limit
 * @param zone the one in which its text gives times
 * @param runbooks by incident, for those that have one
 */
public record Notice(
    String id,
    Instant at,
    List<Alert> alerts,
    Language language,
    @Nullable String consoleUrl,
    @Nullable String ackUrl,
    boolean lastToday,
    ZoneId zone,
    Map<String, String> runbooks,
    List<HostLoss> hostLosses) {

  public Notice {
    if (alerts.isEmpty()) {
      throw new IllegalArgumentException("notice " + id + " holds no alert");
    }
    alerts = List.copyOf(alerts);
    runbooks = Map.copyOf(runbooks);
    hostLosses = List.copyOf(hostLosses);
  }

  /** The notice that {@code belfry test-alert} sends. */
  public static Notice test(
      String id, Instant at, Language language, @Nullable String consoleUrl, ZoneId zone) {
    Alert alert = Alert.firing(id, AlertKind.TEST, null, null, at, Facts.NONE);
    return new Notice(
        id, at, List.of(alert), language, consoleUrl, null, false, zone, Map.of(), List.of());
  }

  public Notice withAlerts(List<Alert> alerts) {
    return part("", alerts);
  }

  /** Some of its alerts, as a notice whose id ends in the suffix. */
  public Notice part(String suffix, List<Alert> alerts) {
    return new Notice(
        id + suffix,
        at,
        alerts,
        language,
        consoleUrl,
        ackUrl,
        lastToday,
        zone,
        runbooks,
        hostLosses);
  }

  public @Nullable String runbook(Alert alert) {
    return runbooks.get(alert.id());
  }

  /** Hides the link. */
  @Override
  public String toString() {
    return "notice " + id + " " + alerts;
  }
}
