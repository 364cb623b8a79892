package io.belfry.client;

import java.lang.System.Logger.Level;
import java.time.Duration;

/**
 * What a {@link BelfryClient} tells its application. Calls come one at a time and in order. One
 * that throws is logged, and the client goes on with the next.
 */
@FunctionalInterface
public interface Listener {
  /** A message arrived. */
  void onMessage(Message message);

  /** A gateway welcomed the client: first at the start, then after each outage. */
  default void onConnected(String gateway) {}

  /** Messages may be missing. Load the state from your backend again. By default it is logged. */
  default void onGap() {
    ClientLog.LOG.log(Level.WARNING, "Belfry messages may be missing.");
  }

  /** The topic's messages arrive from now on. Repeated after each outage. */
  default void onSubscribed(String topic) {}

  /** The client has given the topic up, after one new token if it can. By default it is logged. */
  default void onRefused(String topic) {
    ClientLog.LOG.log(Level.WARNING, "Belfry refused a topic: {0}", topic);
  }

  /**
   * The client is not connected, and tries again after {@code retryIn}. By default it is logged.
   */
  default void onOutage(Outage outage, Duration retryIn) {
    ClientLog.logOutage(outage);
  }

  /** The client gave up for good, say because its only token expired. By default it is logged. */
  default void onStopped(BelfryException reason) {
    ClientLog.LOG.log(Level.ERROR, "The Belfry client stopped: {0}", reason.getMessage());
  }
}
