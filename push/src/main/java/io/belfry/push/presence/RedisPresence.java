package io.belfry.push.presence;

import static io.belfry.push.redis.RedisScript.arguments;

import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisConnection;
import io.belfry.push.redis.RedisRights;
import io.belfry.push.redis.RedisScript;
import io.belfry.push.registry.GatewayRecord;
import io.belfry.push.support.Batcher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Looks users up in the hashes that each gateway's {@link PresenceWriter} keeps in Redis. The key
 * holds the format's version. Only the presence of a user's field counts, so its value is free for
 * later use.
 */
public final class RedisPresence implements Presence, AutoCloseable {
  private record Lookup(String user, List<GatewayRecord> live) {}

  private static final RedisScript FIND = RedisScript.of(RedisPresence.class, "find.lua");
  private static final int MAX_WAITING_BYTES = 4 << 20;
  private static final int LOOKUP_OVERHEAD_BYTES = 256;

  private final RedisConnection connection;
  private final Batcher<Lookup, Map<Lookup, List<GatewayRecord>>> lookups =
      new Batcher<>("presence-find", MAX_WAITING_BYTES, this::lookUpAll);

  public RedisPresence(Redis redis) {
    connection = redis.connection();
    lookups.start();
  }

  /** Tries the commands that presence needs, on a key that no gateway has. */
  public static void requireRights(RedisConnection connection) {
    RedisRights.require(
        connection,
        key(UUID.randomUUID().toString()),
        "UNLINK {}",
        "HGET {} a",
        "HEXISTS {} a",
        "HDEL {} a",
        "PEXPIRE {} 1",
        "HSET {} a 1",
        "UNLINK {}");
  }

  static String key(String gatewayInstance) {
    return Redis.PREFIX + "presence:" + gatewayInstance;
  }

  @Override
  public CompletableFuture<List<GatewayRecord>> find(String user, List<GatewayRecord> live) {
    var lookup = new Lookup(user, live);
    long bytes = LOOKUP_OVERHEAD_BYTES + 2L * user.length() + 8L * live.size();
    return lookups.submit(lookup, bytes).thenApply(all -> all.getOrDefault(lookup, List.of()));
  }

  @Override
  public void close() {
    lookups.close();
  }

  private Map<Lookup, List<GatewayRecord>> lookUpAll(List<Lookup> batch) {
    if (batch.isEmpty()) { // The batcher's heartbeat.
      lookUp(new Lookup("", List.of()));
    }
    Map<Lookup, List<GatewayRecord>> results = new HashMap<>();
    batch.forEach(lookup -> results.computeIfAbsent(lookup, this::lookUp));
    return results;
  }

  private List<GatewayRecord> lookUp(Lookup lookup) {
    List<String> keys = lookup.live().stream().map(gateway -> key(gateway.instance())).toList();
    List<Object> found = connection.run(FIND, keys, arguments(lookup.user()));
    return IntStream.range(0, keys.size())
        .filter(i -> found.get(i).equals(1L))
        .mapToObj(lookup.live()::get)
        .toList();
  }
}
