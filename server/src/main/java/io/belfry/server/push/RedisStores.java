package io.belfry.server.push;

import io.belfry.push.inlet.RedisListSource;
import io.belfry.push.inlet.Source;
import io.belfry.push.log.MessageLog;
import io.belfry.push.log.redis.RedisLog;
import io.belfry.push.presence.Presence;
import io.belfry.push.presence.PresenceWriter;
import io.belfry.push.presence.RedisPresence;
import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisFacts;
import io.belfry.push.redis.RedisIdentity;
import io.belfry.push.redis.RedisSettings;
import io.belfry.push.support.SetupException;
import io.belfry.server.Pieces;
import io.belfry.server.config.Checks;
import io.belfry.server.config.Mistake;
import io.belfry.server.http.HttpLimits;
import io.lettuce.core.RedisException;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that a process has in Redis. A process without Redis never loads this class. */
final class RedisStores {
  private static final Logger LOG = LoggerFactory.getLogger(RedisStores.class);

  private final StoreConfig config;
  private final Pieces pieces;
  private final Redis redis;
  private final RedisIdentity identity;

  RedisStores(RedisSettings settings, StoreConfig config, Pieces pieces) throws IOException {
    this.config = config;
    this.pieces = pieces;
    redis = pieces.keep(new Redis(settings));
    try {
      risks(inspect(redis), config).forEach(risk -> LOG.warn("{}: {}", redis, risk));
      identity = pieces.keep(new RedisIdentity(redis));
    } catch (RedisException e) {
      throw unusable(e);
    }
  }

  static void check(
      Checks checks, RedisSettings settings, StoreConfig config, List<InletConfig> inlets) {
    checks.attempt(
        "Redis",
        () -> {
          try (var redis = new Redis(settings)) {
            RedisFacts facts = inspect(redis);
            List<String> risks = risks(facts, config);
            if (!risks.isEmpty()) {
              throw new Mistake(String.join(" ", risks));
            }
            for (InletConfig inlet : inlets) {
              if (inlet instanceof InletConfig.RedisList list) {
                requireList(redis, list.key());
              }
            }
            return "version " + facts.version() + " at " + settings;
          } catch (RedisException e) {
            throw new Mistake(
                "cannot use Redis at "
                    + settings
                    + " ("
                    + Mistake.reason(e)
                    + "). Start it, or correct redis.url.");
          }
        });
  }

  MessageLog log(MeterRegistry meters) {
    try {
      return pieces.keep(new RedisLog(redis, config.log, meters));
    } catch (RedisException e) {
      throw unusable(e);
    }
  }

  Presence presence() {
    return pieces.keep(new RedisPresence(redis));
  }

  PresenceWriter presenceWriter(String gatewayInstance) {
    return pieces.keep(new PresenceWriter(redis, gatewayInstance));
  }

  Source source(InletConfig.RedisList list) {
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

  private static RedisFacts inspect(Redis redis) throws IOException {
    RedisFacts facts = RedisFacts.read(redis.link());
    Optional<String> obstacle = facts.obstacle();
    if (obstacle.isPresent()) {
      throw new SetupException(obstacle.get());
    }
    return facts;
  }

  private static List<String> risks(RedisFacts facts, StoreConfig config) {
    long logBytes = config.kafka.isPresent() ? 0 : config.log.maxBytes();
    return Stream.of(facts.evictionRisk(), facts.sizeRisk(logBytes))
        .flatMap(Optional::stream)
        .toList();
  }

  private static void requireList(Redis redis, String key) {
    String type = redis.link().call(commands -> commands.type(key));
    if (!List.of("list", "none").contains(type)) {
      throw new Mistake("The inlet's key %s holds a %s. Use a list.".formatted(key, type));
    }
  }

  private Mistake unusable(RedisException e) {
    return config
        .root
        .section("redis")
        .mistake(
            "url",
            "cannot use %s (%s). Start it, or correct the URL."
                .formatted(redis, Mistake.reason(e)));
  }
}
