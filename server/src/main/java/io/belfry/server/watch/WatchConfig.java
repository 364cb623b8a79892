package io.belfry.server.watch;

import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.server.channel.ChannelConfig;
import io.belfry.server.config.Section;
import io.belfry.server.host.LocalNode;
import io.belfry.server.support.CheckReport;
import java.time.ZoneId;
import java.util.List;

/** The sections {@code watch}, {@code alerts} and {@code channels}. */
public record WatchConfig(
    List<GroupRule> groups, AlertsConfig alerts, List<ChannelConfig> channels) {

  /** The paths are those given with {@code --watch}. */
  public static WatchConfig read(Section root, List<String> paths) {
    return new WatchConfig(
        GroupRules.read(root, paths), AlertsConfig.read(root), ChannelConfig.readAll(root));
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
    return new Policy(
        groups,
        channels.stream().map(channel -> channel.open(node.locations())).toList(),
        alerts.tuning(),
        alerts.language(),
        node.url().toString(),
        ZoneId.systemDefault());
  }
}
