package io.belfry.push.gateway.connection;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An event loop's memory for output: the one buffer in which it encodes every frame, and what its
 * blocked connections have queued. Each of those holds about one frame, since a blocked session
 * stops writing. Owned by that loop.
 */
public final class WriteBuffers {
  /** Writes this small go ahead even when there is no room, so the usual message never waits. */
  private static final int SMALL_WRITE_BYTES = 4 << 10;

  /** A burst can put any client over its limit. One that reads empties its queue within this. */
  private static final long BURST_MILLIS = 250;

  private static final long STALLED_MILLIS = 1000;

  private final ByteBuf encodeBuffer = Unpooled.directBuffer(128 << 10);
  private final GatewayLimits limits;
  private final ConnectionCounts counts;
  private final long budget;

  /** Since when each has been blocked, oldest first. */
  private final Map<ClientConnection, Long> blocked = new LinkedHashMap<>();

  private long bytes;

  public WriteBuffers(GatewayLimits limits, ConnectionCounts counts, long budget) {
    this.limits = limits;
    this.counts = counts;
    this.budget = budget;
  }

  ByteBuf encodeBuffer() {
    return encodeBuffer.clear();
  }

  public boolean hasRoom() {
    return bytes < budget;
  }

  boolean admits(long writeBytes) {
    return hasRoom() || writeBytes <= SMALL_WRITE_BYTES;
  }

  void add(ClientConnection connection, int size, long now) {
    bytes += size;
    blocked.putIfAbsent(connection, now);
  }

  void remove(ClientConnection connection, int size) {
    bytes -= size;
    if (!connection.blocked()) {
      blocked.remove(connection);
    }
  }

  public void closeSlowConnections(long now) {
    boolean overBudget = !hasRoom();
    for (ClientConnection connection : List.copyOf(blocked.keySet())) {
      long stalled = now - blocked.getOrDefault(connection, now);
      if ((overBudget && bytes > budget / 2 && stalled >= STALLED_MILLIS)
          || stalled >= limits.silence().toMillis()) {
        counts.countBye(ByeReason.TOO_SLOW);
        connection.close();
      } else if (stalled >= BURST_MILLIS
          && !connection.closing()
          && connection.bytesBehind() > limits.queuedBytes()) {
        connection.closeWithBye(
            ByeReason.TOO_SLOW,
            "behind by more than limits.queued (" + limits.queuedBytes() + " bytes)");
      }
    }
  }

  public void release() {
    encodeBuffer.release();
  }
}
