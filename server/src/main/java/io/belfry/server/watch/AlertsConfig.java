package io.belfry.server.watch;

import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.Language;
import io.belfry.server.config.Secret;
import io.belfry.server.config.Section;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;

/** The {@code alerts} section, and the monitor's part of {@code limits}. */
public record AlertsConfig(
    Tuning tuning, Language language, Optional<Secret<URI>> heartbeatUrl, Duration heartbeatEvery) {

  static AlertsConfig read(Section root) {
    Section alerts = root.section("alerts");
    return new AlertsConfig(
        tuning(alerts, root.section("limits")),
        alerts.choice("language", Language.EN),
        alerts.secretUrl("heartbeat-url"),
        alerts.positiveDuration("heartbeat-every", Duration.ofSeconds(30)));
  }

  private static Tuning tuning(Section alerts, Section limits) {
    Tuning defaults = Tuning.DEFAULT;
    return new Tuning(
        alerts.integer("burst", defaults.burst(), 1, 1_000),
        alerts.duration("pace", defaults.pace()),
        alerts.positiveDuration("remind-every", defaults.remindEvery()),
        alerts.integer("flap-deaths", defaults.flapDeaths(), 2, 10_000),
        alerts.positiveDuration("flap-window", defaults.flapWindow()),
        alerts.positiveDuration("zookeeper-after", defaults.zooKeeperAfter()),
        alerts.duration("channel-after", defaults.channelAfter()),
        limits.integer("members-per-group", defaults.membersPerGroup(), 1, 100_000),
        limits.integer("open-alerts", defaults.openAlerts(), 100, 100_000));
  }
}
