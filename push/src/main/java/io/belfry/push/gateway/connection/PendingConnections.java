package io.belfry.push.gateway.connection;

import io.belfry.push.gateway.settings.GatewayLimits;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * An event loop's connections that are not yet welcomed, or are waiting to close. Anybody can open
 * one, so each has a deadline, and the oldest is closed when memory or descriptors run short. A
 * real client is pending for a moment only, and so is never the oldest. Owned by that loop.
 */
public final class PendingConnections {
  private static final int PLAIN_SOCKET_BYTES = 2 << 10;
  private static final int TLS_SOCKET_BYTES = 32 << 10;

  private record Usage(long since, long bytes) {}

  private final GatewayLimits limits;
  private final ConnectionCounts counts;
  private final long budget;
  private final Map<ClientConnection, Usage> usages = new LinkedHashMap<>();
  private long bytes;

  public PendingConnections(GatewayLimits limits, ConnectionCounts counts, long budget) {
    this.limits = limits;
    this.counts = counts;
    this.budget = budget;
  }

  void socketOpened(ClientConnection connection, long now) {
    counts.addSockets(1);
    add(connection, now);
  }

  void socketClosed(ClientConnection connection) {
    counts.addSockets(-1);
    remove(connection);
  }

  /** Restarts the deadline of a connection that is already pending. */
  void add(ClientConnection connection, long now) {
    remove(connection);
    usages.put(connection, new Usage(now, 0));
    addBytes(connection, connection.encrypted() ? TLS_SOCKET_BYTES : PLAIN_SOCKET_BYTES);
  }

  void remove(ClientConnection connection) {
    Usage usage = usages.remove(connection);
    if (usage != null) {
      bytes -= usage.bytes;
    }
  }

  /** Counts input, which a decoder may be holding, if the connection is pending. */
  void addBytes(ClientConnection connection, int count) {
    Usage usage = usages.get(connection);
    if (usage == null) {
      return;
    }
    usages.put(connection, new Usage(usage.since, usage.bytes + count)); // It keeps its place.
    bytes += count;
    while (bytes > budget) {
      oldest().getKey().close();
    }
  }

  /** Called after each accept, since the descriptor is in use by then. */
  public void keepSocketsWithinLimit() {
    if (counts.sockets() > limits.sockets() && !usages.isEmpty()) {
      oldest().getKey().close();
    }
  }

  public void closeExpired(long now) {
    long timeout = limits.hello().toMillis();
    while (!usages.isEmpty() && now - oldest().getValue().since >= timeout) {
      String detail = "no hello within limits.hello (" + timeout + " ms)";
      oldest().getKey().closeWithBye(ByeReason.HELLO_TIMEOUT, detail);
    }
  }

  private Map.Entry<ClientConnection, Usage> oldest() {
    return usages.entrySet().iterator().next();
  }
}
