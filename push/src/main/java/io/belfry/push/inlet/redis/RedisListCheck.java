package io.belfry.push.inlet.redis;

import io.belfry.push.inlet.InletException;
import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisConnection;
import io.belfry.push.support.Failures;
import io.lettuce.core.LMoveArgs;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Tries each command that a list's inlet needs, and leaves Redis as it was. */
public final class RedisListCheck {
  private static final double WAIT_SECONDS = 0.01;

  private RedisListCheck() {}

  /**
   * Blocks. A full Redis passes.
   *
   * @throws InletException naming the right that is missing, or the key that is no list
   */
  public static void run(RedisConnection connection, String key) {
    String scratch = Redis.PREFIX + "check:" + UUID.randomUUID();
    for (String list : List.of(key, RedisListSource.rejectedKey(key))) {
      attempt(connection, "LINDEX", list, redis -> redis.lindex(list, Integer.MAX_VALUE) != null);
      attempt(connection, "LTRIM", list, redis -> redis.ltrim(list, 0, -1));
    }
    String own = Redis.PREFIX + "*";
    var rotate = LMoveArgs.Builder.rightRight();
    attempt(
        connection,
        "BLMOVE",
        own,
        redis -> redis.blmove(scratch, scratch, rotate, WAIT_SECONDS) != null);
    attempt(connection, "EXISTS", own, redis -> redis.exists(scratch));
    attempt(connection, "GET", own, redis -> redis.get(scratch) != null);
    attempt(
        connection,
        "SET",
        own,
        redis -> redis.set(scratch, new byte[1], SetArgs.Builder.xx()) != null);
    attempt(connection, "DEL", own, redis -> redis.del(scratch));
    attempt(
        connection, "LPUSH", own, redis -> redis.lpush(scratch, new byte[1]) + redis.del(scratch));
  }

  static Optional<String> explain(Throwable failure) {
    if (failure instanceof RedisConnectionException
        || failure instanceof RedisCommandTimeoutException) {
      return Optional.of("Redis cannot be reached");
    }
    return switch (code(failure)) {
      case "WRONGTYPE" -> Optional.of("its key is not a list (WRONGTYPE)");
      case "NOPERM" -> Optional.of("its Redis user lacks a right (NOPERM)");
      case "OOM" -> Optional.of("Redis is full, so producers cannot write (OOM)");
      case "READONLY" -> Optional.of("Redis is a replica (READONLY)");
      default -> Optional.empty();
    };
  }

  private static void attempt(
      RedisConnection connection,
      String command,
      String key,
      Function<RedisCommands<String, byte[]>, ?> call) {
    try {
      connection.call(call);
    } catch (RedisCommandExecutionException e) {
      switch (code(e)) {
        case "WRONGTYPE" ->
            throw new InletException("the key %s is not a list (WRONGTYPE)".formatted(key), e);
        case "NOPERM", "ERR" ->
            throw new InletException("Redis refuses %s on %s".formatted(command, key), e);
        case "OOM" -> {
          // Redis has checked the rights by then, and an inlet is what empties a full Redis.
        }
        default -> throw e;
      }
    }
  }

  /** The first word of Redis's reply. */
  private static String code(Throwable failure) {
    return Failures.describe(failure).split(" ", 2)[0];
  }
}
