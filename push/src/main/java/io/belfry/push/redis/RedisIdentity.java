package io.belfry.push.redis;

import io.belfry.push.support.RetryLoop;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/**
 * A random name kept in Redis, by which processes can tell that they share a database even if they
 * reach it by different addresses. Reading it every second also shows whether Redis is up.
 */
public final class RedisIdentity implements AutoCloseable {
  private static final String KEY = Redis.PREFIX + "id";
  private static final RedisScript READ = RedisScript.of(RedisIdentity.class, "identity.lua");

  private final RedisConnection connection;
  private final RetryLoop loop = new RetryLoop("redis-identity", Duration.ofSeconds(1), this::read);
  private volatile String id = "";

  /** Blocks for the first read. */
  public RedisIdentity(Redis redis) {
    connection = redis.connection();
    read();
    loop.start();
  }

  /** Changes nothing. */
  public static void requireRights(RedisConnection connection) {
    RedisRights.require(connection, KEY, "GET {}");
    RedisRights.require(connection, KEY + ":check", "SET {} a XX");
  }

  public String id() {
    return id;
  }

  public boolean reachable() {
    return loop.failure().isEmpty();
  }

  @Override
  public void close() {
    loop.close();
  }

  private void read() {
    List<byte[]> ifMissing = RedisScript.arguments(UUID.randomUUID());
    id = RedisScript.text(connection.run(READ, List.of(KEY), ifMissing).get(0));
  }
}
