package io.belfry.monitor.decide.job;

import io.belfry.monitor.decide.Coverage;
import io.belfry.monitor.decide.JobRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Times;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.schedule.CronSchedule;
import io.belfry.monitor.state.job.Job;
import io.belfry.monitor.state.table.LeaderState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the stored jobs match the leader's configuration and clock. */
record JobTable(LeaderState state, Incidents incidents, Policy policy) {

  /** Drops the jobs that are no longer configured, and moves the others' times by the offset. */
  void adopt(Map<String, JobRule> rules, Duration offset, Instant now) {
    for (Job job : state.jobs().all()) {
      JobRule rule = rules.get(job.key());
      if (rule == null || !rule.ref().equals(job.ref())) {
        incidents.unresolved(job.ref()).stream()
            .filter(incident -> incident.kind().aboutJob())
            .forEach(incident -> incidents.resolve(incident, Resolution.closed(now)));
        state.jobs().remove(job.key());
      } else {
        var times = new DueTimes(rule);
        Instant due =
            job.timing().equals(timing(rule))
                ? times.moved(job.due(), offset, now)
                : times.first(now);
        List<Job.Start> running =
            job.running().stream()
                .map(start -> moved(job, start, times, due, offset, now))
                .toList();
        state.jobs().put(job(rule, job.since(), due, running, job.last(), job.lastSuccess()));
      }
      state.journal().checkpoint();
    }
  }

  private static Job.Start moved(
      Job job, Job.Start start, DueTimes times, Instant due, Duration offset, Instant now) {
    Instant at = Times.earlier(start.at().plus(offset), now);
    Instant deadline = start.deadline();
    if (deadline != null) {
      // A changed max-runtime or grace also holds for the run in progress.
      Instant byRule = times.deadline(at, due);
      boolean dueMayHaveMoved = times.rule().maxRuntime() == null && overlapped(job, start);
      deadline = dueMayHaveMoved ? Times.earlier(deadline.plus(offset), byRule) : byRule;
    }
    return new Job.Start(start.rid(), at, deadline);
  }

  /** Whether another run has reported during this one, which moves the job's due time on. */
  private static boolean overlapped(Job job, Job.Start start) {
    Job.Run last = job.last();
    return job.running().size() > 1 || (last != null && last.ended().isAfter(start.at()));
  }

  /** Stores the configured jobs that are new. Their time begins now. */
  void addNew(Instant now) {
    for (JobRule rule : policy.jobs()) {
      if (state.jobs().get(Job.key(rule.name())).isEmpty()) {
        state.jobs().put(job(rule, now, new DueTimes(rule).first(now), List.of(), null, null));
        state.journal().checkpoint();
      }
    }
  }

  private Job job(
      JobRule rule,
      Instant since,
      Instant due,
      List<Job.Start> running,
      Job.@Nullable Run last,
      @Nullable Instant lastSuccess) {
    return new Job(
        rule.name(),
        rule.group(),
        timing(rule),
        since,
        due,
        running,
        last,
        lastSuccess,
        !Coverage.coversJob(policy, rule),
        policy.runbook(rule));
  }

  private static Job.Timing timing(JobRule rule) {
    CronSchedule cron = rule.schedule();
    return cron == null
        ? new Job.Timing(null, null, rule.every())
        : new Job.Timing(cron.expression(), cron.zone().getId(), null);
  }
}
