package io.belfry.push.dispatch;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Decides from clients' reports that they cannot reach a gateway which passes its probe, as when
 * the proxy in front of it is broken. Times are monotonic milliseconds.
 */
final class ClientReports {
  static final int USERS_TO_CONFIRM = 3;
  static final long WINDOW_MILLIS = 60_000;

  /** When each of the latest users reported, oldest first. No more are kept than are needed. */
  private final Map<String, Long> reports = new LinkedHashMap<>();

  private long pausedUntil = Long.MIN_VALUE;
  private long reachableUntil = Long.MIN_VALUE;
  private boolean confirmed;

  void report(String user, long now) {
    if (now < pausedUntil) {
      return;
    }
    reports.remove(user);
    reports.put(user, now);
    if (reports.size() > USERS_TO_CONFIRM) {
      reports.remove(reports.keySet().iterator().next());
    }
  }

  /** Ignores reports for a minute, because clients still exclude a gateway after it recovers. */
  void pause(long now) {
    pausedUntil = now + WINDOW_MILLIS;
    reports.clear();
  }

  /** A new connection proves that the gateway can be reached. */
  void onClientConnected(long now) {
    reachableUntil = now + WINDOW_MILLIS;
    confirmed = false;
  }

  boolean hasNewClients(long now) {
    return now < reachableUntil;
  }

  /** Once confirmed, the reports stay confirmed until a client connects to the gateway. */
  void evaluate(boolean anotherHasNewClients, long now) {
    confirmed |=
        anotherHasNewClients
            && !hasNewClients(now)
            && reports.size() == USERS_TO_CONFIRM
            && now - reports.values().iterator().next() <= WINDOW_MILLIS;
  }

  boolean confirmed() {
    return confirmed;
  }
}
