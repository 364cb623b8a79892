package io.belfry.server.push.config;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.belfry.push.message.MessageLimits;
import io.belfry.server.config.Section;
import java.time.Duration;

/** Reads the keys of {@code limits} that bound publishers and clients. */
final class LimitsConfig {
  /** A log record gives an id 65,535 bytes, and escaping can make it six times as long. */
  private static final int LONGEST_NAME = 8 << 10;

  /** Each level of nesting costs memory while a request is parsed. */
  private static final int DEEPEST_JSON = 1000;

  private LimitsConfig() {}

  static int nameBytes(Section limits) {
    return (int) limits.bytes("name", MessageLimits.DEFAULT.nameBytes(), 1, LONGEST_NAME);
  }

  static MessageLimits messages(Section limits) {
    MessageLimits defaults = MessageLimits.DEFAULT;
    long message = limits.bytes("message", defaults.messageBytes(), 1, 8 << 20);
    long fanOut = Math.min(defaults.fanOutBytes(), Runtime.getRuntime().maxMemory() / 8);
    return new MessageLimits(
        (int) message,
        limits.integer("json-depth", defaults.jsonDepth(), 1, DEEPEST_JSON),
        limits.integer("recipients", defaults.recipients(), 1, 1_000_000),
        nameBytes(limits),
        limits.bytes("fan-out", Math.max(fanOut, 2 * message), message, Long.MAX_VALUE));
  }

  static GatewayLimits clients(Section limits, boolean tls) {
    GatewayLimits defaults = GatewayLimits.defaults(tls);
    Duration silence = limits.positiveDuration("silence", defaults.silence());
    if (silence.toSeconds() < 2) {
      throw limits.error("silence", "must be 2s or more, to leave time for a ping and its pong.");
    }
    return new GatewayLimits(
        (int) limits.bytes("client-frame", defaults.frameBytes(), 512, 1 << 20),
        nameBytes(limits),
        limits.integer("topics", defaults.topics(), 0, 10_000),
        limits.integer("connections-per-user", defaults.connectionsPerUser(), 1, Integer.MAX_VALUE),
        limits.integer("connections", defaults.connections(), 1, Integer.MAX_VALUE),
        defaults.sockets(),
        limits.positiveDuration("hello", defaults.hello()),
        silence,
        limits.bytes("queued", defaults.queuedBytes(), 1 << 10, Long.MAX_VALUE),
        limits.bytes("queued-total", defaults.queuedTotalBytes(), 1 << 20, Long.MAX_VALUE),
        replayBytes(limits, defaults));
  }

  /** The window is in direct memory, of which the JVM allows as much as it does of heap. */
  private static long replayBytes(Section limits, GatewayLimits defaults) {
    long bytes = limits.bytes("replay-window", defaults.replayBytes(), 1 << 10, Long.MAX_VALUE);
    long heap = Runtime.getRuntime().maxMemory();
    if (bytes > heap / 2) {
      throw limits.error(
          "replay-window",
          "is more than half of the JVM's " + (heap >> 20) + " MB. Lower it, or raise -Xmx.");
    }
    return bytes;
  }
}
