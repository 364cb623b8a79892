package io.belfry.monitor.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.admin.JobState;
import io.belfry.monitor.state.job.Job;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobMetricsTest {
  private static final Job JOB =
      new Job(
          "export",
          "jobs",
          new Job.Timing(null, null, Duration.ofHours(1)),
          at(0),
          at(3600),
          List.of(),
          null,
          null,
          false,
          null);

  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final JobMetrics gauges = new JobMetrics(meters);

  @Test
  void followAJobAndGoWithTheLeadership() {
    show(JOB, at(10));
    assertThat(state("new")).isEqualTo(1);
    assertThat(meters.find("belfry.job.last.run.timestamp.seconds").gauge()).isNull();

    show(JOB, at(3601));
    assertThat(List.of(state("new"), state("late"))).containsExactly(0.0, 1.0);

    Job succeeded = JOB.withLast(new Job.Run(null, null, at(20), true, null, null));
    show(succeeded.withLast(new Job.Run(null, null, at(30), false, 1, null)), at(30));
    assertThat(List.of(time("last.success"), time("last.run"), time("next.due")))
        .containsExactly(20.0, 30.0, 3600.0);

    gauges.show(List.of());
    assertThat(meters.getMeters()).isEmpty();
  }

  private void show(Job job, Instant now) {
    gauges.show(List.of(new JobMetrics.Sample(job, JobState.of(job, List.of(), now))));
  }

  private double state(String state) {
    return meters.get("belfry.job.state").tags("name", "export", "state", state).gauge().value();
  }

  private double time(String name) {
    return meters.get("belfry.job." + name + ".timestamp.seconds").gauge().value();
  }

  private static Instant at(long seconds) {
    return Instant.ofEpochSecond(seconds);
  }
}
