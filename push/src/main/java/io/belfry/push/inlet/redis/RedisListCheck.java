package io.belfry.push.inlet.redis;

import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisConnection;
import io.belfry.push.support.Failures;
import io.belfry.push.support.SetupException;
import io.lettuce.core.LMoveArgs;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** Tries each command that a list's inlet needs, and leaves Redis as it was. */
public final class RedisListCheck {
  private static final double WAIT_SECONDS = 0.01;

  private final RedisConnection connection;

  public RedisListCheck(RedisConnection connection) {
    this.connection = connection;
  }

  /**
   * Blocks. A full Redis passes.
   *
   * @throws SetupException naming the right that is missing, or the key that is no list
   */
  public void run(String key) {
    for (String list : List.of(key, RedisListSource.rejectedKey(key))) {
      attempt("LINDEX", list, redis -> redis.lindex(list, Integer.MAX_VALUE) != null);
      attempt("LTRIM", list, redis -> redis.ltrim(list, 0, -1));
    }
    String own = Redis.PREFIX + "*";
    String scratch = Redis.PREFIX + "check:" + UUID.randomUUID();
    var rotate = LMoveArgs.Builder.rightRight();
    attempt("BLMOVE", own, redis -> redis.blmove(scratch, scratch, rotate, WAIT_SECONDS) != null);
    attempt("EXISTS", own, redis -> redis.exists(scratch));
    attempt("GET", own, redis -> redis.get(scratch) != null);
    attempt("SET", own, redis -> redis.set(scratch, new byte[1], SetArgs.Builder.xx()) != null);
    attempt("DEL", own, redis -> redis.del(scratch));
    attempt("LPUSH", own, redis -> redis.lpush(scratch, new byte[1]) + redis.del(scratch));
  }

  private void attempt(
      String command, String key, Function<RedisCommands<String, byte[]>, ?> call) {
    try {
      connection.call(call);
    } catch (RedisCommandExecutionException e) {
      switch (code(e)) {
        case "WRONGTYPE" ->
            throw new SetupException("the key %s is not a list (WRONGTYPE)".formatted(key), e);
        case "NOPERM", "ERR" ->
            throw new SetupException("Redis refuses %s on %s".formatted(command, key), e);
        case "OOM" -> {
          // Redis has checked the rights by then, and an inlet is what empties a full Redis.
        }
        default -> throw e;
      }
    }
  }

  /** The first word of Redis's reply. */
  static String code(Throwable failure) {
    return Failures.describe(failure).split(" ", 2)[0];
  }
}
