package io.belfry.push.dispatch;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Clients that were sent to a gateway and do not show in its count yet. Without them, a burst would
 * all go to the gateway that had the lowest count. Times are monotonic milliseconds.
 */
final class PendingAssignments {
  private static final long LIFETIME_MILLIS = 10_000;
  private static final int MAX = 50_000;

  private final Map<Object, Long> times = new LinkedHashMap<>();

  /**
   * @param client equal clients count once
   */
  void add(Object client, long now) {
    times.putIfAbsent(client, now);
    removeOldest(times.size() - MAX, now);
  }

  /** Removes one for each client that has connected, and all that have expired. */
  void removeOldest(long arrived, long now) {
    Iterator<Long> oldestFirst = times.values().iterator();
    for (long left = arrived; oldestFirst.hasNext(); left--) {
      if (now - oldestFirst.next() < LIFETIME_MILLIS && left <= 0) {
        return;
      }
      oldestFirst.remove();
    }
  }

  int count() {
    return times.size();
  }
}
