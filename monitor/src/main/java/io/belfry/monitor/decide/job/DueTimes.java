package io.belfry.monitor.decide.job;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.decide.JobRule;
import io.belfry.monitor.decide.Times;
import io.belfry.monitor.schedule.CronSchedule;
import java.time.Duration;
import java.time.Instant;

/** Which of a job's scheduled times a report belongs to. */
record DueTimes(JobRule rule) {
  /** A job's clock may be this far ahead, though by less than half its period. */
  private static final Duration EARLY = Duration.ofMinutes(1);

  /** The first due time of a job that is configured, or has succeeded, at that time. */
  Instant first(Instant now) {
    CronSchedule cron = rule.schedule();
    return cron == null ? now.plus(every()) : cron.next(now);
  }

  /** The first due time after the given one. It is never before the present due time. */
  Instant after(Instant due, Instant time) {
    if (due.isAfter(time)) {
      return due;
    }
    CronSchedule cron = rule.schedule();
    return cron == null
        ? due.plus(every().multipliedBy(Duration.between(due, time).dividedBy(every()) + 1))
        : cron.next(time);
  }

  /** The due time that is left after a report at that time, which may be a little early. */
  Instant afterReport(Instant due, Instant time) {
    Instant next = after(due, time);
    Duration early = Duration.between(time, next);
    return early.compareTo(EARLY) <= 0 && !previousIsAsNear(time, early) ? after(next, next) : next;
  }

  private boolean previousIsAsNear(Instant time, Duration distance) {
    CronSchedule cron = rule.schedule();
    return cron == null
        ? distance.multipliedBy(2).compareTo(every()) >= 0
        : !cron.next(time.minus(distance).minusNanos(1)).isAfter(time);
  }

  /**
   * A stored due time by a clock that differs by the offset. An interval keeps its length, and a
   * cron schedule follows the calendar. Neither lies further ahead than a report now would put it.
   */
  Instant moved(Instant due, Duration offset, Instant now) {
    return Times.earlier(rule.schedule() == null ? due.plus(offset) : due, first(now.plus(EARLY)));
  }

  /** When a run must have ended, given the due time that its start has left. */
  Instant deadline(Instant started, Instant due) {
    Duration longest = rule.maxRuntime();
    return longest == null ? due.plus(rule.grace()) : started.plus(longest);
  }

  private Duration every() {
    return requireNonNull(rule.every());
  }
}
