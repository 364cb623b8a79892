package io.belfry.monitor;

import io.belfry.monitor.admin.JobState;
import io.belfry.monitor.state.job.Job;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The leader's gauges for each job. Only the monitor's thread may call {@link #show}. */
final class JobGauges {
  /** One job, as a cycle left it. */
  record Sample(Job job, JobState state) {}

  private final Family states;
  private final Family lastRuns;
  private final Family lastSuccesses;
  private final Family dueTimes;
  private List<Sample> shown = List.of();

  JobGauges(MeterRegistry meters) {
    states = new Family("belfry.job.state", meters);
    lastRuns = new Family("belfry.job.last.run.timestamp.seconds", meters);
    lastSuccesses = new Family("belfry.job.last.success.timestamp.seconds", meters);
    dueTimes = new Family("belfry.job.next.due.timestamp.seconds", meters);
  }

  void show(List<Sample> samples) {
    if (samples.equals(shown)) {
      return;
    }
    shown = samples;
    Map<Tags, Double> stateValues = new HashMap<>();
    for (Sample sample : samples) {
      Job job = sample.job();
      for (JobState state : JobState.values()) {
        stateValues.put(tags(job).and("state", state.label()), state == sample.state() ? 1.0 : 0.0);
      }
    }
    states.set(stateValues);
    lastRuns.set(times(job -> job.last() == null ? null : job.last().ended()));
    lastSuccesses.set(times(Job::lastSuccess));
    dueTimes.set(times(Job::due));
  }

  private Map<Tags, Double> times(Function<Job, @Nullable Instant> timeOf) {
    Map<Tags, Double> seconds = new HashMap<>();
    for (Sample sample : shown) {
      Instant time = timeOf.apply(sample.job());
      if (time != null) {
        seconds.put(tags(sample.job()), time.toEpochMilli() / 1000.0);
      }
    }
    return seconds;
  }

  /** Prometheus keeps the label {@code job} for the target that it scrapes. */
  private static Tags tags(Job job) {
    return Tags.of("group", job.group(), "name", job.name());
  }

  /**
   * Gauges of one name. They are not registered anew for a new value, or a scrape could miss one.
   */
  private static final class Family {
    private final MultiGauge gauges;
    private volatile Map<Tags, Double> values = Map.of();

    Family(String name, MeterRegistry meters) {
      gauges = MultiGauge.builder(name).register(meters);
    }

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
}
