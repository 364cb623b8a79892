package io.belfry.push.redis;

import io.belfry.push.support.Failures;
import io.belfry.push.support.SetupException;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.ScriptOutputType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Runs commands to find which ones Redis refuses. When a script fails, Redis before 7.2 does not
 * say which of its commands was the cause.
 */
public final class RedisRights {
  private static final RedisScript TRY = RedisScript.of(RedisRights.class, "rights.lua");

  private RedisRights() {}

  /**
   * Runs the commands in a script, in order. A full Redis passes.
   *
   * @param commands each as words divided by spaces, with {@code {}} for the key
   * @throws SetupException naming every command that failed
   */
  public static void require(RedisConnection connection, String key, String... commands) {
    String pattern = key.startsWith(Redis.PREFIX) ? Redis.PREFIX + "*" : key;
    List<Object> failures;
    try {
      // Tests EVAL itself. While Redis has the script cached, only EVALSHA would be used.
      connection.call(redis -> redis.eval("return {}", ScriptOutputType.MULTI, key));
      failures = connection.run(TRY, List.of(key), RedisScript.arguments((Object[]) commands));
    } catch (RedisCommandExecutionException e) {
      throw new SetupException(
          "Redis refuses a script (%s). Give the user in redis.url the rights +eval +evalsha ~%s"
              .formatted(Failures.describe(e), pattern));
    }
    Set<String> refused = new LinkedHashSet<>();
    String reason = "";
    for (int i = 0; i < failures.size(); i += 2) {
      String error = RedisScript.text(failures.get(i + 1));
      if (!error.contains("OOM ")) {
        refused.add(RedisScript.text(failures.get(i)));
        reason = error;
      }
    }
    if (!refused.isEmpty()) {
      throw new SetupException(
          "Redis refuses %s (%s). Point redis.url at a master, as a user who may run that on %s."
              .formatted(String.join(", ", refused), reason, pattern));
    }
  }
}
