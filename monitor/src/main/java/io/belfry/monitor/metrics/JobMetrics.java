package io.belfry.monitor.metrics;

import io.belfry.monitor.admin.JobState;
import io.belfry.monitor.state.job.Job;
import io.belfry.monitor.state.table.Journal.Change;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The leader's metrics for each job. Owned by the monitor's thread. */
public final class JobMetrics {
  /** One job, as a cycle left it. */
  public record Sample(Job job, JobState state) {}

  private final GaugeFamily states;
  private final GaugeFamily lastRuns;
  private final GaugeFamily lastSuccesses;
  private final GaugeFamily dueTimes;
  private final CounterFamily runs;
  private List<Sample> shown = List.of();

  public JobMetrics(MeterRegistry meters) {
    runs = new CounterFamily("belfry.job.runs", "Runs of a job that ended", meters);
    states = new GaugeFamily("belfry.job.state", "1 for the state that a job is in", meters);
    lastRuns =
        new GaugeFamily(
            "belfry.job.last.run.timestamp.seconds", "When a job's last run ended", meters);
    lastSuccesses =
        new GaugeFamily(
            "belfry.job.last.success.timestamp.seconds", "When a job last succeeded", meters);
    dueTimes =
        new GaugeFamily("belfry.job.next.due.timestamp.seconds", "When a job is next due", meters);
  }

  /** Counts the runs that these changes ended. Call after {@link #show}. */
  public void count(List<Change> changes) {
    for (Change change : changes) {
      if (change.before() instanceof Job before
          && change.after() instanceof Job after
          && after.last() != null
          && !after.last().equals(before.last())) {
        runs.increment(runTags(after, after.last().succeeded()));
      }
    }
  }

  private static Tags runTags(Job job, boolean succeeded) {
    return tags(job).and("outcome", succeeded ? "succeeded" : "failed");
  }

  public void show(List<Sample> samples) {
    if (samples.equals(shown)) {
      return;
    }
    shown = samples;
    runs.keep(
        samples.stream()
            .flatMap(sample -> Stream.of(runTags(sample.job(), true), runTags(sample.job(), false)))
            .collect(Collectors.toSet()));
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
}
