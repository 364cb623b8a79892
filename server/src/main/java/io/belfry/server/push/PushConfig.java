package io.belfry.server.push;

import io.belfry.push.dispatch.Strategy;
import io.belfry.server.config.Checks;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Role;
import io.belfry.server.config.Section;
import io.belfry.server.zookeeper.ZooKeeperConfig;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The settings of Push, apart from the gateway's own. */
public final class PushConfig {
  final Set<Role> roles;
  final GatewayConfig gateway;
  final StoreConfig stores;
  final List<InletConfig> inlets;
  final Strategy strategy;

  /** Where dispatchers reach this gateway, if that is not its bind address. */
  final Optional<URI> directUrl;

  /** How long a store may be unreachable before on-call is told. */
  final Duration alertAfter;

  private final Section root;
  private final boolean embeddedZooKeeper;

  private PushConfig(
      NodeConfig node, Set<Role> roles, ZooKeeperConfig zookeeper, GatewayConfig gateway) {
    this.roles = roles;
    this.gateway = gateway;
    root = node.root();
    embeddedZooKeeper = zookeeper.embedded();
    stores = new StoreConfig(root, gateway.messageLimits());
    inlets = InletConfig.readAll(root, stores);
    strategy = root.section("dispatcher").choice("strategy", Strategy.LEAST_CONNECTIONS);
    directUrl = root.section("gateway").publicUrl("direct-url");
    alertAfter = root.section("push").positiveDuration("alert-after", Duration.ofSeconds(15));
  }

  public static PushConfig read(
      NodeConfig node, Set<Role> roles, ZooKeeperConfig zookeeper, GatewayConfig gateway) {
    return new PushConfig(node, roles, zookeeper, gateway);
  }

  /** Refuses settings that are each valid, but cannot work together. */
  public void refuseUnworkable() {
    if (!active()) {
      return;
    }
    stores.refuseUnworkable();
    if (stores.redis.isEmpty() && has(Role.GATEWAY) != has(Role.DISPATCHER)) {
      throw root.section("redis")
          .error(
              "url",
              "is needed when the gateway and the dispatcher run in separate processes, because the"
                  + " in-memory log serves only one. Set it, or run both roles in this process.");
    }
    if (embeddedZooKeeper && roles.equals(Set.of(Role.GATEWAY))) {
      throw root.section("zookeeper")
          .error(
              "connect",
              "is needed for a gateway in its own process, or no dispatcher or monitor finds it."
                  + " Name the ZooKeeper that they use.");
    }
    if (stores.redis.isPresent() && !embeddedZooKeeper && gateway.generatesSecret()) {
      throw root.section("tokens")
          .error(
              "secret",
              "is needed in a cluster, or each process would make its own and refuse the others'"
                  + " tokens. Set the same one everywhere, or set tokens.jwks-url.");
    }
    inlets.forEach(InletConfig::refuseUnworkable);
  }

  public void check(Checks checks) {
    gateway.check(checks);
    stores.redis.ifPresent(redis -> RedisStores.check(checks, redis, stores));
    stores.kafka.ifPresent(kafka -> KafkaStores.check(checks, kafka, stores));
    inlets.forEach(inlet -> InletChecks.check(checks, inlet));
  }

  boolean has(Role role) {
    return roles.contains(role);
  }

  boolean active() {
    return has(Role.GATEWAY) || has(Role.DISPATCHER);
  }
}
