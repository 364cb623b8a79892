package io.belfry.server.push;

import io.belfry.push.inlet.InletException;
import io.belfry.push.inlet.KafkaInletCheck;
import io.belfry.push.inlet.RedisListCheck;
import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisSettings;
import io.belfry.push.support.SetupException;
import io.belfry.server.config.Checks;
import io.belfry.server.support.UserException;
import java.util.concurrent.Callable;

/** The findings of {@code belfry check} about inlets, one for each. */
final class InletChecks {
  private InletChecks() {}

  static void check(Checks checks, InletConfig inlet) {
    if (inlet instanceof InletConfig.KafkaTopic topic) {
      topic
          .kafka()
          .ifPresent(
              kafka ->
                  attempt(
                      checks,
                      "topic " + topic.settings().topic(),
                      kafka.toString(),
                      () -> KafkaInletCheck.run(kafka, topic.settings())));
    } else if (inlet instanceof InletConfig.RedisList list) {
      list.stores()
          .redis
          .ifPresent(
              redis ->
                  attempt(
                      checks,
                      "list " + list.key(),
                      "Redis at " + redis,
                      () -> checkList(redis, list.key())));
    }
  }

  private static String checkList(RedisSettings settings, String key) {
    try (var redis = new Redis(settings)) {
      RedisListCheck.run(redis.link(), key);
      return "readable at " + settings;
    }
  }

  private static void attempt(Checks checks, String source, String store, Callable<String> check) {
    checks.attempt(
        "Inlet from " + source,
        () -> {
          try {
            return check.call();
          } catch (InletException | SetupException e) {
            throw new UserException(String.valueOf(e.getMessage()));
          } catch (Exception e) {
            throw new UserException(
                "cannot use %s (%s).".formatted(store, UserException.reason(e)));
          }
        });
  }
}
