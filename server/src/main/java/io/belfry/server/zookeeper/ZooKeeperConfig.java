package io.belfry.server.zookeeper;

import io.belfry.server.config.Checks;
import io.belfry.server.config.DataDir;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Section;
import io.belfry.server.support.UserException;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.zookeeper.client.ConnectStringParser;

/** The {@code zookeeper} section: an ensemble to join, or the settings of the embedded server. */
public final class ZooKeeperConfig {
  private final Section section;
  private final DataDir dataDir;
  private final Optional<String> ensemble;
  private final List<String> auth;
  private final List<String> readAuth;
  private final Duration sessionTimeout;
  private final InetAddress bind;
  private final int port;

  public ZooKeeperConfig(Section root, DataDir dataDir) {
    this.dataDir = dataDir;
    section = root.section("zookeeper");
    ensemble = ensemble(section);
    auth = section.list("auth", ZooKeeperConfig::checkAuth);
    readAuth = section.list("read-auth", ZooKeeperConfig::checkAuth);
    sessionTimeout = section.duration("session-timeout", Duration.ofSeconds(6));
    bind = NodeConfig.bindAddress(section);
    port = section.port("port", 2181);
    if (sessionTimeout.toSeconds() < 1 || sessionTimeout.toMinutes() > 10) {
      throw error("session-timeout", "must be from 1s to 10m.");
    }
    if (ensemble.isPresent()) {
      if (auth.isEmpty()) {
        throw error(
            "auth",
            "is required with zookeeper.connect. Choose a user:password, the same for every Belfry"
                + " process; it guards Belfry's own nodes, and ZooKeeper needs no set-up for it.");
      }
      for (String key : List.of("port", "bind")) {
        if (section.has(key)) {
          throw error(key, "is for the embedded server. Remove it, or remove zookeeper.connect.");
        }
      }
    }
  }

  private static Optional<String> ensemble(Section section) {
    String hosts = String.join(",", section.texts("connect")).replaceAll("\\s*,\\s*", ",");
    if (hosts.isEmpty()) {
      return Optional.empty();
    }
    try {
      var servers = new ConnectStringParser(hosts).getServerAddresses();
      if (!servers.isEmpty()
          && servers.stream().allMatch(server -> server.getHostString().matches("[\\w.:%-]+"))) {
        return Optional.of(hosts);
      }
    } catch (IllegalArgumentException malformed) {
      // Answered below, without the parser's wording.
    }
    throw section.error(
        "connect", "must be host:port pairs with ASCII commas, such as zk1:2181,zk2:2181.");
  }

  private static String checkAuth(String auth) {
    if (!auth.matches("[!-9;-~]+:[ -~]+")) {
      throw new IllegalArgumentException("must be user:password, in ASCII.");
    }
    return auth;
  }

  public boolean embedded() {
    return ensemble.isEmpty();
  }

  /** The connect string that a client on this machine uses. */
  public String hosts() {
    InetAddress local = bind.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bind;
    return ensemble.orElse(NetUtil.toSocketAddressString(local.getHostAddress(), port));
  }

  public Duration sessionTimeout() {
    return sessionTimeout;
  }

  public void check(Checks checks) {
    checks.attempt(
        "ZooKeeper", () -> embedded() ? "embedded, at " + hosts() : Coordination.inspect(this));
  }

  /**
   * Belfry's own credentials. With the embedded server that always includes the generated one, so
   * that its data opens under any configuration.
   */
  List<String> auth() {
    return embedded()
        ? Stream.concat(auth.stream(), Stream.of(dataDir.zooKeeperAuth())).distinct().toList()
        : auth;
  }

  /** Other systems' credentials, for reading the paths that they guard. */
  List<String> readAuth() {
    return readAuth;
  }

  boolean replacingAuth() {
    return auth.size() > 1;
  }

  DataDir dataDir() {
    return dataDir;
  }

  InetAddress bind() {
    return bind;
  }

  int port() {
    return port;
  }

  void requireFreePort() {
    NodeConfig.requireFree(section, "port", bind, port);
  }

  UserException error(String key, String problem) {
    return section.error(key, problem);
  }
}
