package io.belfry.push.redis;

import io.belfry.push.support.RetryLoop;
import io.lettuce.core.RedisClient;
import io.lettuce.core.sentinel.api.StatefulRedisSentinelConnection;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Polls Sentinel for which server is the master. After a failover the old one takes writes for ten
 * seconds or more, and then throws them away. Its loop owns the connection.
 */
final class SentinelWatcher implements AutoCloseable {
  private final RedisClient client;
  private final @Nullable String name;
  private final RetryLoop loop =
      new RetryLoop("redis-sentinel", Duration.ofMillis(200), this::poll);
  private @Nullable StatefulRedisSentinelConnection<String, String> connection;
  private volatile String master = "";

  /**
   * @param name the master's name, or null without Sentinel
   */
  SentinelWatcher(RedisClient client, @Nullable String name) {
    this.client = client;
    this.name = name;
    if (name != null) {
      loop.start();
    }
  }

  /** The latest answer, or empty if there has been none. */
  String master() {
    return master;
  }

  @Override
  public void close() {
    loop.close();
  }

  private void poll() {
    if (connection == null) {
      connection = client.connectSentinel();
    }
    try {
      master = String.valueOf(connection.sync().getMasterAddrByName(name));
    } catch (RuntimeException e) {
      connection.closeAsync();
      connection = null;
      throw e;
    }
  }
}
