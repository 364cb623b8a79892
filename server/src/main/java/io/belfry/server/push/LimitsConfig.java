package io.belfry.server.push;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.belfry.push.message.MessageLimits;
import io.belfry.server.config.Section;

/** The keys of {@code limits} that bound publishers and clients. */
final class LimitsConfig {
  /** A log record gives an id 65,535 bytes, and escaping can make it six times as long. */
  private static final int LONGEST_NAME = 8 << 10;

  /** The scanner recurses, on an event loop's stack. */
  private static final int DEEPEST_JSON = 1000;

  private LimitsConfig() {}

  static int nameBytes(Section limits) {
    return (int) limits.bytes("name", MessageLimits.DEFAULT.nameBytes(), 1, LONGEST_NAME);
  }

  static MessageLimits messages(Section limits) {
    MessageLimits usual = MessageLimits.DEFAULT;
    long message = limits.bytes("message", usual.messageBytes(), 1, 8 << 20);
    long fanOut = Math.min(usual.fanOutBytes(), Runtime.getRuntime().maxMemory() / 8);
    return new MessageLimits(
        (int) message,
        limits.integer("json-depth", usual.jsonDepth(), 1, DEEPEST_JSON),
        limits.integer("recipients", usual.recipients(), 1, 1_000_000),
        nameBytes(limits),
        limits.bytes("fan-out", Math.max(fanOut, 2 * message), message, Long.MAX_VALUE));
  }

  static GatewayLimits clients(Section limits, boolean tls) {
    GatewayLimits usual = GatewayLimits.defaults(tls);
    return new GatewayLimits(
        (int) limits.bytes("client-frame", usual.frameBytes(), 512, 1 << 20),
        nameBytes(limits),
        limits.integer("topics", usual.topics(), 0, 10_000),
        limits.integer("connections-per-user", usual.connectionsPerUser(), 1, Integer.MAX_VALUE),
        limits.integer("connections", usual.connections(), 1, Integer.MAX_VALUE),
        usual.sockets(),
        limits.positiveDuration("hello", usual.hello()),
        limits.positiveDuration("silence", usual.silence()),
        limits.bytes("queued", usual.queuedBytes(), 1 << 10, Long.MAX_VALUE),
        limits.bytes("queued-total", usual.queuedTotalBytes(), 1 << 20, Long.MAX_VALUE),
        replayBytes(limits, usual));
  }

  /** The window is in direct memory, of which the JVM allows as much as it does of heap. */
  private static long replayBytes(Section limits, GatewayLimits usual) {
    long bytes = limits.bytes("replay-window", usual.replayBytes(), 1 << 10, Long.MAX_VALUE);
    long heap = Runtime.getRuntime().maxMemory();
    if (bytes > heap / 2) {
      throw limits.error(
          "replay-window",
          "is more than half of the JVM's " + (heap >> 20) + " MB. Lower it, or raise -Xmx.");
    }
    return bytes;
  }
}
