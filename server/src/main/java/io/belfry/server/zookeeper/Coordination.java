package io.belfry.server.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.member.ZooKeeperClients;
import io.belfry.server.support.UserException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.curator.framework.AuthInfo;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.curator.utils.ThreadUtils;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process's ZooKeeper client, and the embedded server if it talks to one. */
public final class Coordination implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Coordination.class);
  private static final int CONNECT_SECONDS = 10;

  private final @Nullable EmbeddedZooKeeper server;
  private final Guard guard;
  private final CuratorFramework client;

  /** One waiting run covers any number of reconnects, so further ones are dropped. */
  private final ExecutorService upkeep =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(1),
          ThreadUtils.newGenericThreadFactory("zookeeper-guard"),
          new ThreadPoolExecutor.DiscardPolicy());

  /** Owned by the upkeep thread. */
  private boolean rekeyed;

  private Coordination(@Nullable EmbeddedZooKeeper server, Guard guard, CuratorFramework client) {
    this.server = server;
    this.guard = guard;
    this.client = client;
  }

  /** Returns once the client is connected and Belfry's own nodes are guarded. */
  public static Coordination start(ZooKeeperConfig config) {
    EmbeddedZooKeeper server = config.embedded() ? EmbeddedZooKeeper.start(config) : null;
    Guard guard = guard(config);
    List<String> credentials =
        Stream.concat(config.auth().stream(), config.readAuth().stream()).toList();
    var coordination = new Coordination(server, guard, connect(config, credentials, guard));
    try {
      requirePersistentWatches(config, coordination.client);
      guard.claim(coordination.client);
      if (config.replacingAuth()) {
        // Once this process is ready, the next may start with only the new credential.
        guard.rekey(coordination.client);
      }
      coordination.warnOfChangedTimeout(config);
    } catch (Exception e) {
      throw refusal(config, e);
    }
    coordination
        .client
        .getConnectionStateListenable()
        .addListener((c, state) -> coordination.on(state));
    coordination.guardInBackground();
    return coordination;
  }

  private static Guard guard(ZooKeeperConfig config) {
    var guard = new Guard();
    if (config.readAuth().isEmpty()) {
      return guard;
    }
    try (CuratorFramework owner = connect(config, config.auth(), guard)) {
      return guard.withOwnersOf(owner);
    } catch (Exception e) {
      throw refusal(config, e);
    }
  }

  /** Tries the ensemble and the credentials for {@code belfry check}. */
  static String inspect(ZooKeeperConfig config) {
    var guard = new Guard();
    try (CuratorFramework client = connect(config, config.auth(), guard)) {
      requirePersistentWatches(config, client);
      guard.tryClaim(client);
      return config.hosts() + " grants sessions of " + grantedMillis(client) + " ms";
    } catch (Exception e) {
      throw refusal(config, e);
    }
  }

  /** Without them a process would start, and then never hear of a change. */
  private static void requirePersistentWatches(ZooKeeperConfig config, CuratorFramework client)
      throws Exception {
    ZooKeeper zookeeper = client.getZookeeperClient().getZooKeeper();
    String unused = Guard.ROOT + "/version-probe";
    try {
      zookeeper.addWatch(unused, event -> {}, AddWatchMode.PERSISTENT);
      zookeeper.removeAllWatches(unused, Watcher.WatcherType.Any, true);
    } catch (KeeperException.UnimplementedException tooOld) {
      throw config.error(
          "connect",
          "ZooKeeper at %s is older than 3.6, and has no persistent watches. Upgrade it; or remove this key to use the embedded one."
              .formatted(config.hosts()));
    }
  }

  private static CuratorFramework connect(
      ZooKeeperConfig config, List<String> credentials, Guard guard) {
    CuratorFramework client =
        ZooKeeperClients.builder(config.hosts(), config.sessionTimeout())
            .authorization(
                credentials.stream().map(a -> new AuthInfo("digest", a.getBytes(UTF_8))).toList())
            .aclProvider(guard)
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
    throw config.error(
        "connect",
        "ZooKeeper at %s did not answer within %d s. Start it or correct the address; or remove this key to use the embedded one."
            .formatted(config.hosts(), CONNECT_SECONDS));
  }

  private static UserException refusal(ZooKeeperConfig config, Exception cause) {
    if (cause instanceof UserException mistake) {
      return mistake;
    }
    if (cause instanceof KeeperException.NoAuthException) {
      return config.error(
          "auth",
          "may not create or administer /belfry. Use the same value as the other Belfry processes;"
              + " to change it, list both for a while: auth: [new, old]. Before the first start, it"
              + " needs the right to create children of the root.");
    }
    if (cause instanceof KeeperException.NoNodeException) {
      return config.error(
          "connect",
          "the path at its end does not exist in ZooKeeper. Create it, or leave it out.");
    }
    return config.error(
        "connect",
        "ZooKeeper failed (%s). Check that it is healthy.".formatted(UserException.reason(cause)));
  }

  private static int grantedMillis(CuratorFramework client) throws Exception {
    return client.getZookeeperClient().getZooKeeper().getSessionTimeout();
  }

  private void warnOfChangedTimeout(ZooKeeperConfig config) throws Exception {
    int granted = grantedMillis(client);
    if (granted != config.sessionTimeout().toMillis()) {
      LOG.warn(
          "ZooKeeper changed zookeeper.session-timeout to {} ms, to fit its minSessionTimeout and maxSessionTimeout",
          granted);
    }
  }

  private void on(ConnectionState state) {
    switch (state) {
      case SUSPENDED -> LOG.warn("Lost the connection to ZooKeeper; reconnecting");
      case LOST -> LOG.warn("The ZooKeeper session is over; starting another");
      case RECONNECTED -> {
        LOG.info("Connected to ZooKeeper again");
        // It may have come back empty, with a worker first to make the root again.
        guardInBackground();
      }
      default -> {}
    }
  }

  /** Nothing waits for this. A walk that a lost connection cut short is made again. */
  private void guardInBackground() {
    upkeep.execute(
        () -> {
          try {
            guard.claim(client);
            if (!rekeyed) {
              guard.rekey(client);
              rekeyed = true;
            }
          } catch (Exception e) {
            if (!upkeep.isShutdown()) {
              LOG.warn("Could not check the ACLs under /belfry: {}", UserException.reason(e));
            }
          }
        });
  }

  public CuratorFramework client() {
    return client;
  }

  @Override
  public void close() throws IOException {
    upkeep.shutdownNow();
    client.close();
    if (server != null) {
      server.close();
    }
  }
}
