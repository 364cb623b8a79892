package io.belfry.server.push;

import io.belfry.push.inlet.InletSource;
import io.belfry.push.inlet.RedisListSource;
import io.belfry.push.log.LogSettings;
import io.belfry.push.log.MessageLog;
import io.belfry.push.log.redis.RedisLog;
import io.belfry.push.log.redis.RedisLogCheck;
import io.belfry.push.presence.Presence;
import io.belfry.push.presence.PresenceWriter;
import io.belfry.push.presence.RedisPresence;
import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisFacts;
import io.belfry.push.redis.RedisIdentity;
import io.belfry.push.redis.RedisLink;
import io.belfry.push.redis.RedisSettings;
import io.belfry.push.support.SetupException;
import io.belfry.server.config.Checks;
import io.belfry.server.http.HttpLimits;
import io.belfry.server.support.Closer;
import io.belfry.server.support.UserException;
import io.lettuce.core.RedisException;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that a process has in Redis. A process without Redis never loads this class. */
final class RedisStores {
  private static final Logger LOG = LoggerFactory.getLogger(RedisStores.class);

  private final StoreConfig config;
  private final Closer closer;
  private final Redis redis;
  private final RedisFacts facts;
  private final RedisIdentity identity;

  RedisStores(RedisSettings settings, StoreConfig config, Closer closer) {
    this.config = config;
    this.closer = closer;
    redis = closer.keep(new Redis(settings));
    try {
      facts = inspect(redis, config);
      risks(facts, config).forEach(risk -> LOG.warn("{}: {}", redis, risk));
      identity = closer.keep(new RedisIdentity(redis));
    } catch (RedisException e) {
      throw unusable(e);
    }
  }

  static void check(Checks checks, RedisSettings settings, StoreConfig config) {
    checks.attempt(
        "Redis",
        () -> {
          try (var redis = new Redis(settings)) {
            RedisFacts facts = inspect(redis, config);
            List<String> risks = risks(facts, config);
            if (!risks.isEmpty()) {
              throw new UserException(String.join(" ", risks));
            }
            return "version " + facts.version() + " at " + settings;
          } catch (RedisException e) {
            throw new UserException(
                "cannot use Redis at "
                    + settings
                    + " ("
                    + UserException.reason(e)
                    + "). Start it, or correct redis.url.");
          }
        });
  }

  MessageLog log(MeterRegistry meters) {
    try {
      LogSettings asked = config.log;
      var fitting =
          new LogSettings(asked.userPartitions(), asked.replay(), facts.logCap(asked.maxBytes()));
      return closer.keep(new RedisLog(redis, fitting, meters));
    } catch (RedisException e) {
      throw unusable(e);
    }
  }

  Redis client() {
    return redis;
  }

  Presence presence() {
    return closer.keep(new RedisPresence(redis));
  }

  PresenceWriter presenceWriter(String gatewayInstance) {
    return closer.keep(new PresenceWriter(redis, gatewayInstance));
  }

  InletSource source(InletConfig.RedisList list) {
    return new RedisListSource(redis, list.key(), HttpLimits.read(config.root).bodyBytes());
  }

  String identity() {
    return "the Redis with the id " + identity.id();
  }

  boolean reachable() {
    return identity.reachable();
  }

  String address() {
    return redis.toString();
  }

  /** All that `check` and `serve` ask before they accept a Redis. */
  private static RedisFacts inspect(Redis redis, StoreConfig config) {
    RedisLink link = redis.link();
    RedisFacts facts = link.call(RedisFacts::read);
    Optional<String> obstacle = facts.obstacle();
    if (obstacle.isPresent()) {
      throw new SetupException(obstacle.get());
    }
    RedisPresence.requireRights(link);
    RedisIdentity.requireRights(link);
    if (config.kafka.isEmpty()) {
      RedisLogCheck.run(redis);
    }
    return facts;
  }

  private static List<String> risks(RedisFacts facts, StoreConfig config) {
    long logBytes = config.kafka.isPresent() ? 0 : config.log.maxBytes();
    return Stream.of(facts.evictionRisk(), facts.sizeRisk(logBytes))
        .flatMap(Optional::stream)
        .toList();
  }

  private UserException unusable(RedisException e) {
    return config
        .root
        .section("redis")
        .error(
            "url",
            "cannot use %s (%s). Start it, or correct the URL."
                .formatted(redis, UserException.reason(e)));
  }
}
