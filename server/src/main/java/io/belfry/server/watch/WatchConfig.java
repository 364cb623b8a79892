package io.belfry.server.watch;

import io.belfry.http.Urls;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.JobRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.Language;
import io.belfry.server.channel.ChannelConfig;
import io.belfry.server.channel.OpenChannels;
import io.belfry.server.config.Secret;
import io.belfry.server.config.Section;
import io.belfry.server.config.TimeZones;
import io.belfry.server.host.LocalNode;
import io.belfry.server.support.CheckReport;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/** The sections {@code watch}, {@code jobs}, {@code alerts} and {@code channels}. */
public record WatchConfig(
    List<GroupRule> groups, List<JobRule> jobs, Alerts alerts, List<ChannelConfig> channels) {

  /** The {@code alerts} section, and the monitor's part of {@code limits}. */
  public record Alerts(
      Tuning tuning,
      Language language,
      ZoneId zone,
      Optional<Secret<URI>> heartbeatUrl,
      Duration heartbeatEvery) {}

  /** The paths are those given with {@code --watch}. */
  public static WatchConfig read(Section root, List<String> paths) {
    Section alerts = root.section("alerts");
    return new WatchConfig(
        GroupRules.read(root, paths),
        JobRules.read(root),
        new Alerts(
            tuning(alerts, root.section("limits")),
            alerts.choice("language", Language.EN),
            TimeZones.ofAlerts(root),
            alerts.optional("heartbeat-url", Urls::parse).map(Secret::new),
            alerts.positiveDuration("heartbeat-every", Duration.ofSeconds(30))),
        ChannelConfig.readAll(root));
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

  /** Says when each job is next due. */
  public void checkJobs(CheckReport report) {
    JobCheck.run(jobs, Instant.now(), report);
  }

  /** Warns of alerts that no channel would get. */
  public void checkRoutes(LocalNode node, CheckReport report) {
    RouteCheck.Result routes = new RouteCheck(openPolicy(node), List.of()).run();
    for (String warning : routes.warnings()) {
      if (routes.ok()) {
        report.warn("Routes", warning);
      } else {
        report.fail("Routes", warning);
      }
    }
  }

  /** Opens the channels. */
  Policy openPolicy(LocalNode node) {
    return policy(node, OpenChannels.NONE.next(channels, node.locations()));
  }

  Policy policy(LocalNode node, OpenChannels open) {
    return new Policy(
        groups,
        jobs,
        open.all(),
        alerts.tuning(),
        alerts.language(),
        node.url().toString(),
        alerts.zone());
  }
}
