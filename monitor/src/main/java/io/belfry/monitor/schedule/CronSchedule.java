package io.belfry.monitor.schedule;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The instants at which Debian's cron runs an expression in a time zone. Immutable.
 *
 * <p>When daylight saving skips a job's fixed time, it runs right after the jump, and when it
 * repeats that time, only at the first. A job whose minute or hour starts with a star follows the
 * clock. This is written by hand because the Java libraries drop a skipped run.
 */
public final class CronSchedule {
  /** Cron takes a change this large for a correction, after which every job follows the clock. */
  private static final Duration CLOCK_CORRECTION = Duration.ofHours(3);

  /** 400 years, after which dates and weekdays repeat. */
  private static final Duration CALENDAR_CYCLE = Duration.ofDays(146_097);

  /** By then each zone has only rules that recur, so what runs after it runs for ever. */
  private static final Instant FAR_FUTURE = Instant.parse("2200-01-01T00:00:00Z");

  private final String expression;
  private final ZoneId zone;
  private final CronExpression times;

  private CronSchedule(String expression, ZoneId zone) {
    this.expression = expression;
    this.zone = zone;
    times = CronExpression.parse(expression);
  }

  /**
   * Reads five fields, or a shorthand such as {@code @daily}.
   *
   * @throws IllegalArgumentException with the cause and the fix, also if it would never run
   */
  public static CronSchedule parse(String expression, ZoneId zone) {
    var schedule = new CronSchedule(expression.replaceAll("\\s+", " ").trim(), zone);
    if (schedule.firstRun(FAR_FUTURE).isEmpty()) {
      throw new IllegalArgumentException(
          new CronSchedule(schedule.expression, ZoneOffset.UTC).firstRun(FAR_FUTURE).isEmpty()
              ? "would never run, as none of its months has such a day. Correct the day or month."
              : "would never run, as daylight saving skips all of its times. Choose another hour.");
    }
    return schedule;
  }

  /** The first run that is strictly later. */
  public Instant next(Instant after) {
    return firstRun(after.plusNanos(1)).orElseThrow();
  }

  /** As it was typed, with single spaces. */
  public String expression() {
    return expression;
  }

  public ZoneId zone() {
    return zone;
  }

  /** Searches one period between changes of the clock at a time, as its offset is constant. */
  private Optional<Instant> firstRun(Instant earliest) {
    ZoneRules rules = zone.getRules();
    Instant limit = (earliest.isAfter(FAR_FUTURE) ? earliest : FAR_FUTURE).plus(CALENDAR_CYCLE);
    Instant from = earliest;
    while (from.isBefore(limit)) {
      ZoneOffset offset = rules.getOffset(from);
      LocalDateTime start = LocalDateTime.ofInstant(from, offset);
      ZoneOffsetTransition change = rules.previousTransition(from.plusNanos(1));
      if (change != null && compensates(change)) {
        if (from.equals(change.getInstant()) && skipsARun(change)) {
          return Optional.of(from);
        }
        if (start.isBefore(change.getDateTimeBefore())) {
          start = change.getDateTimeBefore();
        }
      }
      ZoneOffsetTransition nextChange = rules.nextTransition(from);
      Instant end = nextChange == null ? limit : nextChange.getInstant();
      Optional<LocalDateTime> match = times.firstMatch(start, LocalDateTime.ofInstant(end, offset));
      if (match.isPresent()) {
        return Optional.of(match.get().toInstant(offset));
      }
      from = end;
    }
    return Optional.empty();
  }

  private boolean compensates(ZoneOffsetTransition change) {
    return times.fixedTime() && change.getDuration().abs().compareTo(CLOCK_CORRECTION) < 0;
  }

  private boolean skipsARun(ZoneOffsetTransition change) {
    return times.firstMatch(change.getDateTimeBefore(), change.getDateTimeAfter()).isPresent();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CronSchedule that
        && expression.equals(that.expression)
        && zone.equals(that.zone);
  }

  @Override
  public int hashCode() {
    return Objects.hash(expression, zone);
  }

  @Override
  public String toString() {
    return expression + " (" + zone + ")";
  }
}
