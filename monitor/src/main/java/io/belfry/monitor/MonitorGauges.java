package io.belfry.monitor;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Supplier;

/** What the monitor's gauges show. A monitor that does not lead counts nothing. */
record MonitorGauges(boolean leading, int members, int openAlerts, int pendingAlerts) {
  static final MonitorGauges NONE = new MonitorGauges(false, 0, 0, 0);

  static void register(MeterRegistry meters, Supplier<MonitorGauges> current) {
    Gauge.builder("belfry.monitor.leading", () -> current.get().leading ? 1 : 0)
        .description("1 on the leading monitor")
        .register(meters);
    Gauge.builder("belfry.members", () -> current.get().members)
        .description("Live members")
        .register(meters);
    Gauge.builder("belfry.alerts.open", () -> current.get().openAlerts)
        .description("Alerts that are firing")
        .register(meters);
    Gauge.builder("belfry.alerts.pending", () -> current.get().pendingAlerts)
        .description("Alerts that a channel has yet to take")
        .register(meters);
  }
}
