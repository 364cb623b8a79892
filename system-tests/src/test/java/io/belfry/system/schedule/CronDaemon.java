package io.belfry.system.schedule;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/**
 * A model of the main loop of Debian's cron, which wakes each minute and compares the local clock
 * with the last minute that it has handled. It shares no code or method with the product.
 */
final class CronDaemon {
  private static final int THREE_HOURS = 180;

  private final RandomCrontab job;
  private long handled;

  private CronDaemon(RandomCrontab job, long minute) {
    this.job = job;
    handled = minute;
  }

  static Instant nextRun(RandomCrontab job, ZoneId zone, Instant after) {
    // It starts early, to have seen a change of the clock that still has an effect.
    Instant now = after.truncatedTo(ChronoUnit.MINUTES).minus(Duration.ofHours(4));
    var daemon = new CronDaemon(job, localMinute(now, zone));
    while (true) {
      now = now.plusSeconds(60);
      if (daemon.wake(localMinute(now, zone)) && now.isAfter(after)) {
        return now;
      }
    }
  }

  private static long localMinute(Instant time, ZoneId zone) {
    return (time.getEpochSecond() + zone.getRules().getOffset(time).getTotalSeconds()) / 60;
  }

  /** Whether the job runs at this reading of the clock. */
  private boolean wake(long minute) {
    long elapsed = minute - handled;
    if (elapsed > THREE_HOURS || elapsed <= -THREE_HOURS) {
      handled = minute;
      return matches(minute);
    }
    boolean wildcard = job.minute().star() || job.hour().star();
    boolean runs = wildcard && matches(minute);
    while (handled < minute) {
      handled++;
      runs |= !wildcard && matches(handled);
    }
    return runs;
  }

  private boolean matches(long minute) {
    if (!job.minute().values().get((int) (minute % 60))) {
      return false;
    }
    var time = LocalDateTime.ofEpochSecond(minute * 60, 0, ZoneOffset.UTC);
    int number = time.getDayOfWeek().getValue();
    boolean weekday =
        job.weekday().values().get(number) || (number == 7 && job.weekday().values().get(0));
    boolean day = job.day().values().get(time.getDayOfMonth());
    boolean needsBoth = job.day().star() || job.weekday().star();
    return job.hour().values().get(time.getHour())
        && job.month().values().get(time.getMonthValue())
        && (needsBoth ? (day && weekday) : (day || weekday));
  }
}
