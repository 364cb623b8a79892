package io.belfry.monitor.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.Map;

/** Gauges of one name. They are not registered anew for a new value, or a scrape could miss one. */
final class GaugeFamily {
  private final MultiGauge gauges;
  private volatile Map<Tags, Double> values = Map.of();

  GaugeFamily(String name, String help, MeterRegistry meters) {
    gauges = MultiGauge.builder(name).description(help).register(meters);
  }

  /** Gauges with other tags are removed. */
  void set(Map<Tags, Double> next) {
    boolean sameTags = next.keySet().equals(values.keySet());
    values = next;
    if (!sameTags) {
      gauges.register(next.keySet().stream().<MultiGauge.Row<?>>map(this::row).toList());
    }
  }

  private MultiGauge.Row<?> row(Tags tags) {
    return MultiGauge.Row.of(tags, () -> values.getOrDefault(tags, Double.NaN));
  }
}
