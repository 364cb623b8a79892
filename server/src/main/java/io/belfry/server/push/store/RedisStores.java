package io.belfry.server.push.store;

import io.belfry.push.inlet.InletSource;
import io.belfry.push.inlet.redis.RedisListSource;
import io.belfry.push.log.LogSettings;
import io.belfry.push.log.MessageLog;
import io.belfry.push.log.redis.RedisLog;
import io.belfry.push.log.redis.RedisLogCheck;
import io.belfry.push.presence.Presence;
import io.belfry.push.presence.PresenceWriter;
import io.belfry.push.presence.RedisPresence;
import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisConnection;
import io.belfry.push.redis.RedisIdentity;
import io.belfry.push.redis.RedisInfo;
import io.belfry.push.redis.RedisSettings;
import io.belfry.push.support.Failures;
import io.belfry.push.support.SetupException;
import io.belfry.server.config.KeyLocations;
import io.belfry.server.push.config.InletConfig;
import io.belfry.server.push.config.StoreConfig;
import io.belfry.server.push.config.StoreConfig.LogStore;
import io.belfry.server.support.CheckReport;
import io.belfry.server.support.Closer;
import io.belfry.server.support.UserException;
import io.lettuce.core.RedisException;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens and checks what a process has in Redis. A process without Redis never loads this class. */
public final class RedisStores {
  private static final Logger LOG = LoggerFactory.getLogger(RedisStores.class);

  private final StoreConfig config;
  private final KeyLocations locations;
  private final Closer closer;
  private final Redis redis;
  private final RedisInfo info;
  private final RedisIdentity identity;

  RedisStores(RedisSettings settings, StoreConfig config, KeyLocations locations, Closer closer) {
    this.config = config;
    this.locations = locations;
    this.closer = closer;
    redis = closer.register(new Redis(settings));
    try {
      info = inspect(redis, config);
      risks(info, config).forEach(risk -> LOG.warn("{}: {}", redis, risk));
      identity = closer.register(new RedisIdentity(redis));
    } catch (RedisException e) {
      throw unusable(e);
    }
  }

  static void check(CheckReport report, RedisSettings settings, StoreConfig config) {
    report.attempt(
        "Redis",
        () -> {
          try (var redis = new Redis(settings)) {
            RedisInfo info = inspect(redis, config);
            List<String> risks = risks(info, config);
            if (!risks.isEmpty()) {
              throw new UserException(String.join(" ", risks));
            }
            return "version " + info.version() + " at " + settings;
          } catch (RedisException e) {
            throw new UserException(
                "cannot use Redis at %s (%s). Start it, or correct redis.url."
                    .formatted(settings, Failures.describe(e)));
          }
        });
  }

  MessageLog log(MeterRegistry meters) {
    try {
      LogSettings configured = config.log();
      var fitting =
          new LogSettings(
              configured.userPartitions(), configured.replay(), info.logCap(configured.maxBytes()));
      return closer.register(new RedisLog(redis, fitting, meters));
    } catch (RedisException e) {
      throw unusable(e);
    }
  }

  public Presence presence() {
    return closer.register(new RedisPresence(redis));
  }

  public PresenceWriter presenceWriter(String gatewayInstance) {
    return closer.register(new PresenceWriter(redis, gatewayInstance));
  }

  InletSource source(InletConfig.RedisList list, int maxEntryBytes) {
    return new RedisListSource(redis, list.key(), maxEntryBytes);
  }

  String identity() {
    return "the Redis with the id " + identity.id();
  }

  public boolean reachable() {
    return identity.reachable();
  }

  public String address() {
    return redis.toString();
  }

  /** The checks that a Redis must pass, for both `check` and `serve`. */
  private static RedisInfo inspect(Redis redis, StoreConfig config) {
    RedisConnection connection = redis.connection();
    RedisInfo info = connection.call(RedisInfo::read);
    Optional<String> unsupportedReason = info.unsupportedReason();
    if (unsupportedReason.isPresent()) {
      throw new SetupException(unsupportedReason.get());
    }
    RedisPresence.requireRights(connection);
    RedisIdentity.requireRights(connection);
    if (config.logStore() == LogStore.REDIS) {
      RedisLogCheck.run(redis);
    }
    return info;
  }

  private static List<String> risks(RedisInfo info, StoreConfig config) {
    long logBytes = config.logStore() == LogStore.REDIS ? config.log().maxBytes() : 0;
    return Stream.of(info.evictionRisk(), info.sizeRisk(logBytes))
        .flatMap(Optional::stream)
        .toList();
  }

  private UserException unusable(RedisException e) {
    return locations.error(
        "redis.url",
        "cannot use %s (%s). Start it, or correct the URL.".formatted(redis, Failures.describe(e)));
  }
}
