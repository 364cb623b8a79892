package io.belfry.server.watch;

import io.belfry.monitor.Heartbeat;
import io.belfry.monitor.MonitorSettings;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.server.channel.ChannelConfig;
import io.belfry.server.config.Checks;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Role;
import io.belfry.server.config.Section;
import io.belfry.server.support.UserException;
import io.belfry.server.zookeeper.ZooKeeperConfig;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The {@code watch} and {@code alerts} sections, and the monitor's part of {@code limits}. */
public final class WatchConfig {
  private final NodeConfig node;
  private final Set<Role> roles;
  private final ZooKeeperConfig zookeeper;
  private final ChannelConfig channels;
  private final List<GroupRule> groups;
  private final Tuning tuning;
  private final Language language;
  private final Optional<URI> heartbeatUrl;
  private final Duration heartbeatEvery;

  private WatchConfig(
      NodeConfig node,
      Set<Role> roles,
      ZooKeeperConfig zookeeper,
      ChannelConfig channels,
      List<String> paths) {
    this.node = node;
    this.roles = roles;
    this.zookeeper = zookeeper;
    this.channels = channels;
    if (!paths.isEmpty() && !monitors()) {
      throw new UserException("--watch needs the monitor role. Add it to --roles.");
    }
    groups = GroupRules.read(node.root(), paths);
    Section alerts = node.root().section("alerts");
    tuning = tuning(alerts, node.root().section("limits"));
    language = alerts.choice("language", Language.EN);
    heartbeatUrl = alerts.httpUrl("heartbeat-url");
    heartbeatEvery = alerts.positiveDuration("heartbeat-every", Duration.ofSeconds(30));
  }

  /** The paths are those given with {@code --watch}. */
  public static WatchConfig read(
      NodeConfig node,
      Set<Role> roles,
      ZooKeeperConfig zookeeper,
      ChannelConfig channels,
      List<String> paths) {
    return new WatchConfig(node, roles, zookeeper, channels, paths);
  }

  private static Tuning tuning(Section alerts, Section limits) {
    Tuning usual = Tuning.DEFAULT;
    return new Tuning(
        alerts.integer("burst", usual.burst(), 1, 1_000),
        alerts.duration("pace", usual.pace()),
        alerts.positiveDuration("remind-every", usual.remindEvery()),
        alerts.integer("flap-deaths", usual.flapDeaths(), 2, 10_000),
        alerts.positiveDuration("flap-window", usual.flapWindow()),
        alerts.positiveDuration("zookeeper-after", usual.zooKeeperAfter()),
        alerts.duration("channel-after", usual.channelAfter()),
        limits.integer("members-per-group", usual.membersPerGroup(), 1, 100_000),
        limits.integer("open-alerts", usual.openAlerts(), 100, 100_000));
  }

  public void check(Checks checks) {
    channels.check(checks);
    if (monitors()) {
      RouteCheck.Result routes = new RouteCheck(policy(), List.of()).run();
      for (String warning : routes.warnings()) {
        if (routes.ok()) {
          checks.warn("Routes", warning);
        } else {
          checks.fail("Routes", warning);
        }
      }
    }
  }

  boolean monitors() {
    return roles.contains(Role.MONITOR);
  }

  boolean alsoPushes() {
    return !roles.equals(Set.of(Role.MONITOR));
  }

  Language language() {
    return language;
  }

  /** Opens the channels. */
  Policy policy() {
    return new Policy(
        groups, channels.open(), tuning, language, node.url().toString(), ZoneId.systemDefault());
  }

  MonitorSettings settings(Policy policy) {
    return new MonitorSettings(
        node.name(),
        policy,
        zookeeper.embedded(),
        markerFile(),
        heartbeatUrl.map(url -> new Heartbeat(url, heartbeatEvery)).orElse(null));
  }

  /** A monitor on an outside ZooKeeper needs no disk otherwise, so it also runs without one. */
  private @Nullable Path markerFile() {
    try {
      String name = zookeeper.embedded() ? "embedded" : HashedKeys.of(zookeeper.hosts());
      return node.dataDir().folder("monitor").resolve(name);
    } catch (UserException unusable) {
      LoggerFactory.getLogger(WatchConfig.class)
          .warn("A wipe of ZooKeeper may go unnoticed over a restart. {}", unusable.getMessage());
      return null;
    }
  }
}
