package io.belfry.push.gateway.settings;

import io.belfry.push.message.MessageLimits;
import io.belfry.push.support.OpenFiles;
import java.time.Duration;

/**
 * What a gateway takes from its clients, and the memory that it spends on them.
 *
 * @param connections welcomed connections
 * @param sockets all open sockets, which includes those that have not said hello
 * @param queuedBytes what one client that has stopped reading may be behind by
 * @param queuedTotalBytes written to all sockets together and not yet taken by the kernel
 * @param replayBytes the replay windows of all partitions together
 */
public record GatewayLimits(
    int frameBytes,
    int nameBytes,
    int topics,
    int connectionsPerUser,
    int connections,
    int sockets,
    Duration hello,
    Duration silence,
    long queuedBytes,
    long queuedTotalBytes,
    long replayBytes) {

  /** The defaults, shrunk to fit this process's heap and its limit on open files. */
  public static GatewayLimits defaults(boolean tls) {
    long heap = Runtime.getRuntime().maxMemory();
    long sockets = OpenFiles.forGateway();
    // Probes of a full gateway need sockets too.
    long connections =
        Math.min(sockets - Math.min(sockets / 10, 256), heap / (tls ? 48 << 10 : 8 << 10));
    return new GatewayLimits(
        16 << 10,
        MessageLimits.DEFAULT.nameBytes(),
        256,
        100,
        (int) connections,
        (int) sockets,
        Duration.ofSeconds(10),
        Duration.ofSeconds(60),
        1 << 20,
        Math.min(256 << 20, heap / 4),
        Math.min(256 << 20, heap / 5));
  }
}
