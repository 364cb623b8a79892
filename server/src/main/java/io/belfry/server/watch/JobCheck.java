package io.belfry.server.watch;

import static io.belfry.member.format.MemberId.MAX_NAME_BYTES;
import static java.util.Objects.requireNonNull;

import io.belfry.monitor.decide.JobRule;
import io.belfry.monitor.notice.Text;
import io.belfry.monitor.schedule.CronSchedule;
import io.belfry.server.config.Units;
import io.belfry.server.support.CheckReport;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says when each job is due, so that a wrong time zone shows before it causes an alert. */
final class JobCheck {
  private static final int TIMES_SHOWN = 3;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("EEE yyyy-MM-dd HH:mm xxx", Locale.ENGLISH);

  private JobCheck() {}

  static void run(List<JobRule> jobs, Instant now, CheckReport report) {
    for (JobRule job : jobs) {
      report.attempt("Job " + Text.line(job.name(), MAX_NAME_BYTES), () -> due(job, now));
    }
  }

  private static String due(JobRule job, Instant now) {
    CronSchedule schedule = job.schedule();
    if (schedule == null) {
      return "due " + Units.format(requireNonNull(job.every())) + " after each success";
    }
    return Stream.iterate(schedule.next(now), schedule::next)
        .limit(TIMES_SHOWN)
        .map(time -> TIME.format(time.atZone(schedule.zone())))
        .collect(Collectors.joining(", ", "due ", " (" + schedule.zone() + ")"));
  }
}
