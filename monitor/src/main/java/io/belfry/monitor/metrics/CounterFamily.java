package io.belfry.monitor.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Counters of one name, which come and go with what they count. Owned by the monitor's thread. */
final class CounterFamily {
  private final String name;
  private final String help;
  private final MeterRegistry meters;
  private final Map<Tags, Counter> counters = new HashMap<>();

  CounterFamily(String name, String help, MeterRegistry meters) {
    this.name = name;
    this.help = help;
    this.meters = meters;
  }

  /** Removes all others. A new one shows as 0, so that Prometheus sees its first increase. */
  void keep(Set<Tags> wanted) {
    for (Tags tags : Set.copyOf(counters.keySet())) {
      if (!wanted.contains(tags)) {
        meters.remove(counter(tags));
        counters.remove(tags);
      }
    }
    wanted.forEach(this::counter);
  }

  void increment(Tags tags) {
    counter(tags).increment();
  }

  private Counter counter(Tags tags) {
    return counters.computeIfAbsent(
        tags, key -> Counter.builder(name).description(help).tags(key).register(meters));
  }
}
