package io.belfry.member;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.StaticHostProvider;
import org.apache.zookeeper.client.ZKClientConfig;

/** The one place where Belfry sets up a ZooKeeper client. */
public final class ZooKeeperClients {
  /** The default of 1 MB drops the connection on listing a large group with long names. */
  private static final int MAX_REPLY_BYTES = 32 << 20;

  private static final int RETRY_PAUSE_MS = 100;

  private ZooKeeperClients() {}

  /**
   * A builder to which credentials and ACLs may be added. Its clients keep to the given addresses,
   * and give up on an operation after one retry, so that callers learn of an outage.
   *
   * @param hosts {@code host:port,host:port}, optionally followed by {@code /chroot}
   * @throws IllegalArgumentException if {@code hosts} does not have that form
   */
  public static CuratorFrameworkFactory.Builder builder(String hosts, Duration sessionTimeout) {
    int timeoutMs = Math.toIntExact(sessionTimeout.toMillis());
    return CuratorFrameworkFactory.builder()
        .connectString(checkHosts(hosts))
        .sessionTimeoutMs(timeoutMs)
        .connectionTimeoutMs(Math.min(timeoutMs, 3000))
        .retryPolicy(new RetryNTimes(1, RETRY_PAUSE_MS))
        .ensembleTracker(false)
        .defaultData(new byte[0])
        .zookeeperFactory(ZooKeeperClients::connect);
  }

  /**
   * Returns {@code hosts} without white space around its commas.
   *
   * @throws IllegalArgumentException if it is not a ZooKeeper connect string
   */
  public static String checkHosts(String hosts) {
    String trimmed = hosts.strip().replaceAll("\\s*,\\s*", ",");
    String advice = "ZooKeeper's address must look like host:2181 or zk1:2181,zk2:2181";
    List<InetSocketAddress> servers;
    try {
      servers = new ConnectStringParser(trimmed).getServerAddresses();
    } catch (IllegalArgumentException malformed) {
      throw new IllegalArgumentException(advice, malformed);
    }
    if (servers.isEmpty()) {
      throw new IllegalArgumentException(advice);
    }
    return trimmed;
  }

  private static ZooKeeper connect(String hosts, int timeoutMs, Watcher watcher, boolean readOnly)
      throws IOException {
    var config = new ZKClientConfig();
    config.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(MAX_REPLY_BYTES));
    if (System.getProperty("java.security.auth.login.config") == null) {
      // SASL starts each connection with a reverse DNS look-up, even when it is not set up.
      config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
    }
    var servers = new StaticHostProvider(new ConnectStringParser(hosts).getServerAddresses());
    return new ZooKeeper(
        hosts, timeoutMs, watcher, readOnly, new ShortPauseHostProvider(servers), config);
  }

  /** Shortens ZooKeeper's 1 s pause after trying all servers, in which a session can expire. */
  private record ShortPauseHostProvider(HostProvider servers) implements HostProvider {
    @Override
    public int size() {
      return servers.size();
    }

    @Override
    public InetSocketAddress next(long pauseMs) {
      return servers.next(Math.min(pauseMs, RETRY_PAUSE_MS));
    }

    @Override
    public void onConnected() {
      servers.onConnected();
    }

    @Override
    public boolean updateServerList(
        Collection<InetSocketAddress> addresses, InetSocketAddress current) {
      return servers.updateServerList(addresses, current);
    }
  }
}
