package io.belfry.server.push.store;

import io.belfry.push.inlet.InletException;
import io.belfry.push.inlet.kafka.KafkaInletCheck;
import io.belfry.push.inlet.redis.RedisListCheck;
import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisSettings;
import io.belfry.push.support.Failures;
import io.belfry.push.support.SetupException;
import io.belfry.server.push.config.InletConfig;
import io.belfry.server.push.config.StoreConfig;
import io.belfry.server.support.CheckReport;
import io.belfry.server.support.UserException;
import java.util.concurrent.Callable;

/** The findings of {@code belfry check} about inlets, one for each. */
final class InletChecks {
  private InletChecks() {}

  static void check(CheckReport report, InletConfig inlet, StoreConfig stores) {
    if (inlet instanceof InletConfig.KafkaTopic topic && topic.kafka().isPresent()) {
      KafkaSettings kafka = topic.kafka().get();
      String source = "topic " + topic.settings().topic();
      attempt(report, source, kafka.toString(), () -> KafkaInletCheck.run(kafka, topic.settings()));
    } else if (inlet instanceof InletConfig.RedisList list && stores.redis().isPresent()) {
      RedisSettings redis = stores.redis().get();
      attempt(
          report, "list " + list.key(), "Redis at " + redis, () -> checkList(redis, list.key()));
    }
  }

  private static String checkList(RedisSettings settings, String key) {
    try (var redis = new Redis(settings)) {
      RedisListCheck.run(redis.connection(), key);
      return "readable at " + settings;
    }
  }

  private static void attempt(
      CheckReport report, String source, String store, Callable<String> check) {
    report.attempt(
        "Inlet from " + source,
        () -> {
          try {
            return check.call();
          } catch (InletException | SetupException e) {
            throw new UserException(String.valueOf(e.getMessage()));
          } catch (Exception e) {
            throw new UserException("cannot use %s (%s).".formatted(store, Failures.describe(e)));
          }
        });
  }
}
