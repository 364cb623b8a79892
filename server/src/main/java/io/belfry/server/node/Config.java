package io.belfry.server.node;

import io.belfry.server.channel.ChannelConfig;
import io.belfry.server.config.Checks;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Role;
import io.belfry.server.config.Section;
import io.belfry.server.http.HttpLimits;
import io.belfry.server.push.GatewayConfig;
import io.belfry.server.push.PushConfig;
import io.belfry.server.watch.WatchConfig;
import io.belfry.server.zookeeper.ZooKeeperConfig;
import java.util.List;
import java.util.Set;

/** The whole configuration, checked for the roles that this process takes. */
public record Config(
    Set<Role> roles,
    NodeConfig node,
    HttpLimits http,
    ZooKeeperConfig zookeeper,
    WatchConfig watch,
    PushConfig push) {

  /** Reads without touching the network. The paths are those given with {@code --watch}. */
  public static Config read(Section root, Set<Role> roles, List<String> watchPaths) {
    var node = new NodeConfig(root);
    var zookeeper = new ZooKeeperConfig(root, node.dataDir());
    var http = HttpLimits.read(root);
    var watch = WatchConfig.read(node, roles, zookeeper, ChannelConfig.read(node), watchPaths);
    var push = PushConfig.read(node, roles, zookeeper, GatewayConfig.read(node));
    root.refuseUnknownKeys();
    node.tls().ifPresent(tls -> tls.verify(root));
    // Only now, or a misspelt key would be answered with the effect of its absence.
    push.refuseUnworkable();
    return new Config(roles, node, http, zookeeper, watch, push);
  }

  public void check(Checks checks) {
    zookeeper.check(checks);
    push.check(checks);
    watch.check(checks);
  }
}
