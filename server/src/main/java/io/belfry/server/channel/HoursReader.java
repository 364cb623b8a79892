package io.belfry.server.channel;

import io.belfry.monitor.channel.Hours;
import io.belfry.server.config.Section;
import java.text.Normalizer;
import java.time.DayOfWeek;
import java.time.LocalTime;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a channel's {@code hours} and {@code days}. */
final class HoursReader {
  /** A range's hyphen, as people and their keyboards write it. */
  private static final String TO = " *[-~–—] *";

  private static final Pattern HOURS =
      Pattern.compile("(\\d\\d?):(\\d\\d)" + TO + "(\\d\\d?):(\\d\\d)");
  private static final Pattern CHINESE_DAY = Pattern.compile("(?:周|星期)([一二三四五六日天])");

  private HoursReader() {}

  static Hours read(Section channel) {
    Hours hours = channel.optional("hours", HoursReader::hours).orElse(Hours.ALWAYS);
    Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
    channel.list("days", HoursReader::days).forEach(days::addAll);
    return days.isEmpty() ? hours : new Hours(hours.from(), hours.to(), days);
  }

  static Hours hours(String text) {
    Matcher range = HOURS.matcher(plain(text));
    if (!range.matches()) {
      throw new IllegalArgumentException(
          "must be two times of day, such as \"09:00-21:00\" or \"22:00-06:00\".");
    }
    LocalTime from = time(range.group(1), range.group(2));
    LocalTime to = time(range.group(3), range.group(4));
    if (from.equals(to) && !range.group(3).equals("24")) {
      throw new IllegalArgumentException("begins when it ends. Leave it out for the whole day.");
    }
    return new Hours(from, to, Hours.ALWAYS.days());
  }

  private static LocalTime time(String hourDigits, String minuteDigits) {
    int hour = Integer.parseInt(hourDigits);
    int minute = Integer.parseInt(minuteDigits);
    if (minute > 59 || hour * 60 + minute > 24 * 60) {
      throw new IllegalArgumentException("must have times from 00:00 to 24:00.");
    }
    return LocalTime.of(hour % 24, minute);
  }

  /** Such as {@code mon-fri} or {@code sat, sun}. A range may run over the week's end. */
  static Set<DayOfWeek> days(String text) {
    Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
    for (String part : plain(text).split("[,、]", -1)) {
      String[] ends = part.split(TO + "|[至到]", 2);
      DayOfWeek last = day(ends[ends.length - 1]);
      for (DayOfWeek day = day(ends[0]); day != last; day = day.plus(1)) {
        days.add(day);
      }
      days.add(last);
    }
    return days;
  }

  private static DayOfWeek day(String text) {
    String name = text.strip().toUpperCase(Locale.ROOT);
    Matcher chinese = CHINESE_DAY.matcher(name);
    if (chinese.matches()) {
      return DayOfWeek.of("一二三四五六日".indexOf(chinese.group(1).replace('天', '日')) + 1);
    }
    return Stream.of(DayOfWeek.values())
        .filter(day -> name.length() >= 3 && day.name().startsWith(name))
        .findAny()
        .orElseThrow(
            () -> new IllegalArgumentException("must name days, such as mon-fri or [sat, sun]."));
  }

  /** With full-width digits and signs as their ASCII ones. */
  private static String plain(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFKC);
  }
}
