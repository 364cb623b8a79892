package io.belfry.server.zookeeper;

import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Secret;
import io.belfry.server.config.Section;
import io.belfry.server.config.ValueParser;
import io.belfry.server.host.LocalNode;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.client.ConnectStringParser;

/**
 * The {@code zookeeper} section: an ensemble to join, or the settings of the embedded server.
 *
 * @param connect empty for the embedded server
 * @param readAuth other systems' credentials, for reading the paths that they protect
 */
public record ZooKeeperConfig(
    Optional<String> connect,
    Secret<List<String>> auth,
    Secret<List<String>> readAuth,
    Duration sessionTimeout,
    String bind,
    int port) {

  public static ZooKeeperConfig read(Section root) {
    Section section = root.section("zookeeper");
    Optional<String> connect = readConnect(section);
    var credential = ValueParser.matching("[!-9;-~]+:[ -~]+", "must be user:password, in ASCII.");
    List<String> auth = section.list("auth", credential);
    List<String> readAuth = section.list("read-auth", credential);
    Duration sessionTimeout = section.duration("session-timeout", Duration.ofSeconds(6));
    String bind = section.optionalText("bind").orElse(NodeConfig.DEFAULT_BIND);
    int port = section.port("port", 2181);
    if (sessionTimeout.toSeconds() < 1 || sessionTimeout.toMinutes() > 10) {
      throw section.error("session-timeout", "must be from 1s to 10m.");
    }
    if (connect.isPresent()) {
      if (auth.isEmpty()) {
        throw section.error(
            "auth",
            "is required with zookeeper.connect. Choose a user:password, the same for every Belfry"
                + " process; it guards Belfry's own nodes, and ZooKeeper needs no set-up for it.");
      }
      for (String key : List.of("port", "bind")) {
        if (section.has(key)) {
          throw section.error(
              key, "is for the embedded server. Remove it, or remove zookeeper.connect.");
        }
      }
    }
    return new ZooKeeperConfig(
        connect, new Secret<>(auth), new Secret<>(readAuth), sessionTimeout, bind, port);
  }

  private static Optional<String> readConnect(Section section) {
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
      // Reported below, without the parser's wording.
    }
    throw section.error(
        "connect", "must be host:port pairs with ASCII commas, such as zk1:2181,zk2:2181.");
  }

  public boolean embedded() {
    return connect.isEmpty();
  }

  public InetAddress resolveBind(LocalNode node) {
    return LocalNode.resolveBind(bind, "zookeeper.bind", node.locations());
  }

  /** The connect string that a client on this machine uses. */
  public String hosts(LocalNode node) {
    InetAddress address = resolveBind(node);
    InetAddress local = address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address;
    return connect.orElse(NetUtil.toSocketAddressString(local.getHostAddress(), port));
  }
}
