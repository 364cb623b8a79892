package io.belfry.push.log.kafka;

import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

/**
 * Detects that a Kafka client may now be talking to a broker with older data: it has lost a
 * connection, which it replaces silently, or the brokers have changed. One thread at a time uses
 * it.
 */
final class DisconnectDetector {
  private final Supplier<?> brokers;
  private Supplier<?> closedConnections = () -> 0;
  private Object seenClosed = 0;
  private Object seenBrokers = new Object(); // So the first call reports a change.

  /**
   * @param brokers gives a different value after each change
   */
  DisconnectDetector(Supplier<?> brokers) {
    this.brokers = brokers;
  }

  /** Call for each new client. */
  void watch(Map<MetricName, ? extends Metric> clientMetrics) {
    Metric closed =
        clientMetrics.values().stream()
            .filter(metric -> metric.metricName().name().equals("connection-close-total"))
            .findAny()
            .orElseThrow();
    closedConnections = closed::metricValue;
    seenClosed = closed.metricValue();
  }

  boolean anySinceLastCall() {
    Object closedBefore = seenClosed;
    Object brokersBefore = seenBrokers;
    seenClosed = closedConnections.get();
    seenBrokers = brokers.get();
    return !seenClosed.equals(closedBefore) || !seenBrokers.equals(brokersBefore);
  }
}
