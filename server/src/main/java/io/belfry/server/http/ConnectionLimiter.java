package io.belfry.server.http;

import static java.util.Comparator.comparingLong;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Keeps one event loop's HTTP connections within their share of the limits. Owned by that loop.
 *
 * <p>A connection that starts no request for a while is closed. At the limit, the one that has been
 * idle longest is closed, so callers that only hold connections open cannot lock out the others.
 * When waiting requests and unsent replies take too much memory, the connection with most is
 * closed.
 */
final class ConnectionLimiter {
  private final int maxConnections;
  private final long maxHeldBytes;
  private final long idleNanos;

  /** When each connection started its last request, oldest first. */
  private final Map<RequestQueue, Long> open = new LinkedHashMap<>(64, 0.75f, true);

  private long now = System.nanoTime();
  private long heldBytes;

  ConnectionLimiter(int maxConnections, long maxHeldBytes, long idleNanos) {
    this.maxConnections = maxConnections;
    this.maxHeldBytes = maxHeldBytes;
    this.idleNanos = idleNanos;
  }

  void opened(RequestQueue connection) {
    if (open.size() >= maxConnections) {
      close(open.keySet().iterator().next());
    }
    open.put(connection, now);
  }

  void requestStarted(RequestQueue connection) {
    open.replace(connection, now);
  }

  /** Called every second, which is also how often the clock is read. */
  void closeIdle() {
    now = System.nanoTime();
    while (!open.isEmpty()) {
      var oldest = open.entrySet().iterator().next();
      if (now - oldest.getValue() < idleNanos) {
        return;
      }
      close(oldest.getKey());
    }
  }

  void heldBytesChanged(long change) {
    heldBytes += change;
    while (change > 0 && heldBytes > maxHeldBytes && !open.isEmpty()) {
      RequestQueue largest = Collections.max(open.keySet(), comparingLong(RequestQueue::heldBytes));
      // One connection alone may exceed the budget, because a single reply can. And if the largest
      // holds nothing, the bytes belong to connections that have just closed.
      if (largest.heldBytes() == heldBytes || largest.heldBytes() == 0) {
        return;
      }
      close(largest);
    }
  }

  void close(RequestQueue connection) {
    open.remove(connection);
    connection.abort();
  }
}
