package io.belfry.push.redis;

import io.belfry.push.support.Loop;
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

  private final RedisLink link;
  private final Loop loop = new Loop("redis-identity", Duration.ofSeconds(1), this::read);
  private volatile String id = "";

  /** Blocks for the first read. */
  public RedisIdentity(Redis redis) {
    link = redis.link();
    read();
    loop.start();
  }

  /** Changes nothing. */
  public static void requireRights(RedisLink link) {
    RedisRights.require(link, KEY, "GET {}");
    RedisRights.require(link, KEY + ":check", "SET {} a XX");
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
    id = RedisScript.text(link.run(READ, List.of(KEY), ifMissing).get(0));
  }
}
