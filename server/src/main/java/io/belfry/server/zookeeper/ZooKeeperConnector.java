package io.belfry.server.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.member.ZooKeeperClients;
import io.belfry.push.support.Failures;
import io.belfry.server.host.LocalNode;
import io.belfry.server.support.UserException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.curator.framework.AuthInfo;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;

/** Opens sessions with the configured ZooKeeper, and says which key to correct if that fails. */
public record ZooKeeperConnector(ZooKeeperConfig config, LocalNode node) {
  private static final int CONNECT_SECONDS = 10;

  /** Tries the ensemble and the credentials for {@code belfry check}. */
  public String check() {
    if (config.embedded()) {
      return "embedded, at " + config.hosts(node);
    }
    var acls = new AclPolicy();
    try (CuratorFramework client = connect(ownCredentials(), acls)) {
      requirePersistentWatches(client);
      acls.checkRights(client);
      return config.hosts(node) + " grants sessions of " + grantedMillis(client) + " ms";
    } catch (Exception e) {
      throw explain(e);
    }
  }

  /**
   * With the embedded server these always include the generated one, so that its data opens under
   * any configuration.
   */
  List<String> ownCredentials() {
    List<String> given = config.auth().value();
    return config.embedded()
        ? Stream.concat(given.stream(), Stream.of(node.dataDir().zooKeeperAuth()))
            .distinct()
            .toList()
        : given;
  }

  /** Without them a process would start, and then never see a change. */
  void requirePersistentWatches(CuratorFramework client) throws Exception {
    ZooKeeper zookeeper = client.getZookeeperClient().getZooKeeper();
    String unused = AclPolicy.ROOT + "/version-probe";
    try {
      zookeeper.addWatch(unused, event -> {}, AddWatchMode.PERSISTENT);
      zookeeper.removeAllWatches(unused, Watcher.WatcherType.Any, true);
    } catch (KeeperException.UnimplementedException tooOld) {
      throw error(
          "connect",
          "ZooKeeper at %s is older than 3.6, and has no persistent watches. Upgrade it; or remove this key to use the embedded one."
              .formatted(config.hosts(node)));
    }
  }

  CuratorFramework connect(List<String> credentials, AclPolicy acls) {
    CuratorFramework client =
        ZooKeeperClients.builder(config.hosts(node), config.sessionTimeout())
            .authorization(
                credentials.stream().map(a -> new AuthInfo("digest", a.getBytes(UTF_8))).toList())
            .aclProvider(acls)
            .build();
    // Curator's own wait counts wall time, which may be stepped while a machine boots.
    var connected = new CountDownLatch(1);
    client
        .getConnectionStateListenable()
        .addListener(
            (c, state) -> {
              if (state.isConnected()) {
                connected.countDown();
              }
            });
    client.start();
    try {
      if (connected.await(CONNECT_SECONDS, TimeUnit.SECONDS)) {
        return client;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    client.close();
    throw error(
        "connect",
        "ZooKeeper at %s did not answer within %d s. Start it or correct the address; or remove this key to use the embedded one."
            .formatted(config.hosts(node), CONNECT_SECONDS));
  }

  UserException explain(Exception cause) {
    if (cause instanceof UserException explained) {
      return explained;
    }
    if (cause instanceof KeeperException.NoAuthException) {
      return error(
          "auth",
          "may not create or administer /belfry. Use the same value as the other Belfry processes;"
              + " to change it, list both for a while: auth: [new, old]. Before the first start, it"
              + " needs the right to create children of the root.");
    }
    if (cause instanceof KeeperException.NoNodeException) {
      return error(
          "connect",
          "the path at its end does not exist in ZooKeeper. Create it, or leave it out.");
    }
    return error(
        "connect",
        "ZooKeeper failed (%s). Check that it is healthy.".formatted(Failures.describe(cause)));
  }

  static int grantedMillis(CuratorFramework client) throws Exception {
    return client.getZookeeperClient().getZooKeeper().getSessionTimeout();
  }

  private UserException error(String key, String problem) {
    return node.locations().error("zookeeper." + key, problem);
  }
}
