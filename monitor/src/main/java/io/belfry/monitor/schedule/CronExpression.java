package io.belfry.monitor.schedule;

import java.text.Normalizer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.Locale;
import java.util.Optional;

/**
 * The minutes of the calendar that a cron expression matches, in no time zone. No error repeats the
 * text: it may be a whole crontab line, with a key in its command.
 */
final class CronExpression {
  private final BitSet minutes;
  private final BitSet hours;
  private final BitSet days;
  private final BitSet months;
  private final BitSet weekdays;
  private final boolean needsBothDays;
  private final boolean fixedTime;

  private CronExpression(String[] fields) {
    minutes = CronField.MINUTE.parse(fields[0]);
    hours = CronField.HOUR.parse(fields[1]);
    days = CronField.DAY.parse(fields[2]);
    months = CronField.MONTH.parse(fields[3]);
    weekdays = CronField.WEEKDAY.parse(fields[4]);
    // Cron looks only at a field's first character, so a star with a step counts as a star.
    needsBothDays = fields[2].startsWith("*") || fields[4].startsWith("*");
    fixedTime = !fields[0].startsWith("*") && !fields[1].startsWith("*");
  }

  /** The fields are separated by single spaces. */
  static CronExpression parse(String text) {
    text.codePoints().filter(c -> c < ' ' || c > '~').forEach(CronExpression::refuseCharacter);
    String[] fields = (text.startsWith("@") ? expand(text) : text).split(" ", -1);
    if (fields.length != 5) {
      throw new IllegalArgumentException(
          "must have five fields: minute, hour, day of the month, month and day of the week, as in \"30 2 * * *\". "
              + (fields.length > 5
                  ? "This has " + fields.length + ". Leave out seconds, a year and the command."
                  : "Put a space between them; or for an interval such as 1h, use `every`."));
    }
    return new CronExpression(fields);
  }

  private static void refuseCharacter(int character) {
    String ascii = Normalizer.normalize(Character.toString(character), Normalizer.Form.NFKC);
    throw new IllegalArgumentException(
        "has a full-width or other special character, U+%04X. Type %s instead."
            .formatted(
                character, ascii.matches("[ -~]") ? "the ASCII \"" + ascii + "\"" : "plain ASCII"));
  }

  private static String expand(String shorthand) {
    return switch (shorthand.toLowerCase(Locale.ROOT)) {
      case "@hourly" -> "0 * * * *";
      case "@daily", "@midnight" -> "0 0 * * *";
      case "@weekly" -> "0 0 * * 0";
      case "@monthly" -> "0 0 1 * *";
      case "@yearly", "@annually" -> "0 0 1 1 *";
      case "@reboot" ->
          throw new IllegalArgumentException(
              "@reboot has no time at which it is due. Watch such a program as a member, with `belfry run`.");
      default ->
          throw new IllegalArgumentException(
              "must be five fields, or only one of @hourly, @daily, @midnight, @weekly, @monthly, @yearly and @annually. For an interval such as 1h, use `every`.");
    };
  }

  /** Whether cron runs it once for each match even when the clock skips or repeats that time. */
  boolean fixedTime() {
    return fixedTime;
  }

  /** The first match that is at or after the start, and before the end. */
  Optional<LocalDateTime> firstMatch(LocalDateTime start, LocalDateTime end) {
    LocalDateTime time = start.minusNanos(1).truncatedTo(ChronoUnit.MINUTES).plusMinutes(1);
    while (time.isBefore(end)) {
      LocalDate date = time.toLocalDate();
      int hour = hours.nextSetBit(time.getHour());
      int minute = minutes.nextSetBit(time.getMinute());
      if (!months.get(date.getMonthValue())) {
        time = date.withDayOfMonth(1).plusMonths(1).atStartOfDay();
      } else if (hour < 0 || !matchesDay(date)) {
        time = date.plusDays(1).atStartOfDay();
      } else if (hour > time.getHour()) {
        time = date.atTime(LocalTime.of(hour, 0));
      } else if (minute < 0) {
        time = time.withMinute(0).plusHours(1);
      } else {
        return Optional.of(time.withMinute(minute)).filter(end::isAfter);
      }
    }
    return Optional.empty();
  }

  private boolean matchesDay(LocalDate date) {
    int weekday = date.getDayOfWeek().getValue();
    boolean byWeek = weekdays.get(weekday) || weekdays.get(weekday % 7);
    boolean byMonth = days.get(date.getDayOfMonth());
    return needsBothDays ? byWeek && byMonth : byWeek || byMonth;
  }
}
