package io.belfry.push.redis;

import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.codec.StringCodec;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A blocking connection for one thread. It is closed after any failure, and when Sentinel names
 * another master. The next call connects again.
 */
public final class RedisConnection {
  public static final RedisCodec<String, byte[]> CODEC =
      RedisCodec.of(StringCodec.UTF8, ByteArrayCodec.INSTANCE);

  private final RedisClient client;
  private final SentinelWatcher sentinels;
  private final Consumer<RedisCommands<String, byte[]>> onConnect;
  private @Nullable StatefulRedisConnection<String, byte[]> connection;
  private String master = "";

  RedisConnection(
      RedisClient client,
      SentinelWatcher sentinels,
      Consumer<RedisCommands<String, byte[]>> onConnect) {
    this.client = client;
    this.sentinels = sentinels;
    this.onConnect = onConnect;
  }

  public <T> T call(Function<RedisCommands<String, byte[]>, T> commands) {
    String currentMaster = sentinels.master();
    if (connection != null && !(connection.isOpen() && currentMaster.equals(master))) {
      drop();
    }
    try {
      if (connection == null) {
        master = currentMaster;
        connection = client.connect(CODEC);
        onConnect.accept(connection.sync());
      }
      return commands.apply(connection.sync());
    } catch (RuntimeException e) {
      drop();
      throw e;
    }
  }

  /** Runs a script that returns an array, whose items are longs and byte arrays. */
  public List<Object> run(RedisScript script, List<String> keys, List<byte[]> arguments) {
    return call(redis -> script.run(redis, keys, arguments));
  }

  private void drop() {
    if (connection != null) {
      connection.closeAsync();
      connection = null;
    }
  }
}
