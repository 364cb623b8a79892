package io.belfry.push.gateway;

import io.belfry.push.gateway.settings.GatewayLimits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An event loop's blocked links and the memory that they hold. Each holds about one frame, since a
 * blocked session stops writing. Owned by that loop.
 */
final class Backlog {
  /** Writes this small go ahead even when there is no room, so the usual message never waits. */
  private static final int SMALL_WRITE_BYTES = 4 << 10;

  /** A burst can put any client over its limit. One that reads empties its queue within this. */
  private static final long BURST_MILLIS = 250;

  private static final long STALLED_MILLIS = 1000;

  private final Hub hub;
  private final long budget;

  /** Since when each has been blocked, oldest first. */
  private final Map<Link, Long> blocked = new LinkedHashMap<>();

  private long bytes;

  Backlog(Hub hub, long budget) {
    this.hub = hub;
    this.budget = budget;
  }

  boolean hasRoom() {
    return bytes < budget;
  }

  boolean admits(long writeBytes) {
    return hasRoom() || writeBytes <= SMALL_WRITE_BYTES;
  }

  void add(Link link, int size) {
    bytes += size;
    blocked.putIfAbsent(link, hub.now());
  }

  void remove(Link link, int size) {
    bytes -= size;
    if (!link.blocked()) {
      blocked.remove(link);
    }
  }

  void sweep(long now) {
    GatewayLimits limits = hub.limits();
    boolean crowded = !hasRoom();
    for (Link link : List.copyOf(blocked.keySet())) {
      long stalled = now - blocked.getOrDefault(link, now);
      if ((crowded && bytes > budget / 2 && stalled >= STALLED_MILLIS)
          || stalled >= limits.silence().toMillis()) {
        hub.census().countBye(Bye.TOO_SLOW);
        link.close();
      } else if (stalled >= BURST_MILLIS
          && !link.ending()
          && link.bytesBehind() > limits.queuedBytes()) {
        link.dismiss(
            Bye.TOO_SLOW, "behind by more than limits.queued (" + limits.queuedBytes() + " bytes)");
      }
    }
  }
}
