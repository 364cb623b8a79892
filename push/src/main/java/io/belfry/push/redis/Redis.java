package io.belfry.push.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A process's client for one Redis. Closing it closes every {@link RedisConnection}. */
public final class Redis implements AutoCloseable {
  /** Begins every key that Belfry names, and carries the version of their formats. */
  public static final String PREFIX = "belfry:v1:";

  private final RedisSettings settings;
  private final ClientResources resources;
  private final RedisClient client;
  private final SentinelWatcher sentinels;

  /** Does not block, and connects to Redis only when a connection is first used. */
  public Redis(RedisSettings settings) {
    this.settings = settings;
    resources =
        ClientResources.builder()
            .ioThreadPoolSize(2)
            .computationThreadPoolSize(2)
            .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
            .commandLatencyRecorder(CommandLatencyRecorder.disabled())
            .build();
    client = RedisClient.create(resources, settings.uri());
    var options =
        ClientOptions.builder()
            // Lettuce's own reconnect sends unanswered commands again, which would append twice.
            .autoReconnect(false)
            .protocolVersion(ProtocolVersion.RESP2)
            .maintNotificationsConfig(MaintNotificationsConfig.disabled())
            .socketOptions(SocketOptions.builder().connectTimeout(RedisSettings.TIMEOUT).build());
    Path caFile = settings.caFile();
    if (caFile != null) {
      options.sslOptions(SslOptions.builder().trustManager(caFile.toFile()).build());
    }
    client.setOptions(options.build());
    sentinels = new SentinelWatcher(client, settings.uri().getSentinelMasterId());
  }

  public RedisConnection connection() {
    return connection(commands -> {});
  }

  /** Runs {@code onConnect} after each connect. */
  public RedisConnection connection(Consumer<RedisCommands<String, byte[]>> onConnect) {
    return new RedisConnection(client, sentinels, onConnect);
  }

  @Override
  public void close() {
    sentinels.close();
    client.shutdown(0, 2, SECONDS);
    resources.shutdown(0, 2, SECONDS);
  }

  @Override
  public String toString() {
    return "Redis at " + settings;
  }
}
