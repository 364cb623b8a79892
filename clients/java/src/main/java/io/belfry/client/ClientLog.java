package io.belfry.client;

import io.belfry.client.Outage.Cause;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;

/** The client's logger, and the default handling of outages. Any thread may use it. */
final class ClientLog {
  static final System.Logger LOG = System.getLogger(BelfryClient.class.getName());

  /** Thousands of clients may retry for one reason, so they share this limit on repeating it. */
  private static final Duration REPEAT_AFTER = Duration.ofMinutes(1);

  private record Warning(String detail, long atNanos) {}

  private static final Map<Cause, Warning> LATEST = new EnumMap<>(Cause.class);

  private ClientLog() {}

  static void logOutage(Outage outage) {
    // After DROPPED the first retry usually works. If it does not, another cause follows.
    if (outage.cause() != Cause.DROPPED && isDue(outage)) {
      LOG.log(
          Level.WARNING,
          "The Belfry client is not connected, and will try again: {0}",
          outage.detail());
    }
  }

  private static synchronized boolean isDue(Outage outage) {
    long now = System.nanoTime();
    Warning latest = LATEST.get(outage.cause());
    if (latest != null
        && latest.detail().equals(outage.detail())
        && now - latest.atNanos() < REPEAT_AFTER.toNanos()) {
      return false;
    }
    LATEST.put(outage.cause(), new Warning(outage.detail(), now));
    return true;
  }
}
