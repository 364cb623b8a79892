package io.belfry.monitor.decide;

import io.belfry.monitor.schedule.CronSchedule;
import io.belfry.monitor.state.MemberRef;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code jobs}. It has either a schedule or an interval.
 *
 * @param every the longest time from one success to the next run
 * @param grace how late a run may be before it is reported
 * @param maxRuntime absent if a run may last until the next one is due
 * @param runbook the URL of what to do about its alerts, if that is not its group's
 */
public record JobRule(
    String name,
    String group,
    @Nullable CronSchedule schedule,
    @Nullable Duration every,
    Duration grace,
    @Nullable Duration maxRuntime,
    @Nullable String runbook) {

  /** A rule with no runbook. */
  public JobRule(
      String name,
      String group,
      @Nullable CronSchedule schedule,
      @Nullable Duration every,
      Duration grace,
      @Nullable Duration maxRuntime) {
    this(name, group, schedule, every, grace, maxRuntime, null);
  }

  public JobRule {
    if ((schedule == null) == (every == null)) {
      throw new IllegalArgumentException("A job needs exactly one of schedule and every");
    }
  }

  /** The member as which the job is routed and silenced. */
  public MemberRef ref() {
    return new MemberRef(group, name);
  }
}
