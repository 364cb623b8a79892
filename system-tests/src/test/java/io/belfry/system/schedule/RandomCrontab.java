package io.belfry.system.schedule;

import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** A random cron expression. Its values are made with its text, so no parser is trusted. */
record RandomCrontab(Field minute, Field hour, Field day, Field month, Field weekday) {
  private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";
  private static final String WEEKDAYS = "SunMonTueWedThuFriSat";

  record Field(String text, BitSet values) {
    boolean star() {
      return text.startsWith("*");
    }
  }

  /** Most of its runs are at or around the given time. */
  static RandomCrontab near(LocalDateTime time, Random random) {
    int hour = time.plusHours(random.nextInt(-1, 2)).getHour();
    // No day is past the 28th alone, so that every expression runs.
    int day = Math.min(time.getDayOfMonth(), 28);
    return new RandomCrontab(
        new Range(0, 59, "", random).field(0.1, 15 * random.nextInt(4)),
        new Range(0, 23, "", random).field(0.2, hour),
        new Range(1, 31, "", random).field(0.6, day),
        new Range(1, 12, MONTHS, random).field(0.7, time.getMonthValue()),
        new Range(0, 7, WEEKDAYS, random).field(0.6, time.getDayOfWeek().getValue()));
  }

  String text() {
    return String.join(" ", minute.text, hour.text, day.text, month.text, weekday.text);
  }

  private record Range(int min, int max, String names, Random random) {
    Field field(double chanceOfStar, int likely) {
      var values = new BitSet();
      if (random.nextDouble() < chanceOfStar) {
        values.set(min, max + 1);
        return new Field("*", values);
      }
      List<String> terms = new ArrayList<>(List.of(term(likely, values)));
      while (random.nextInt(4) == 0) {
        terms.add(random.nextInt(terms.size() + 1), term(random.nextInt(min, max + 1), values));
      }
      return new Field(String.join(",", terms), values);
    }

    private String term(int around, BitSet values) {
      int kind = random.nextInt(6);
      if (kind < 3) {
        values.set(around);
        return word(around);
      }
      int first = kind == 5 ? min : random.nextInt(min, around + 1);
      int last = kind == 5 ? max : random.nextInt(around, max + 1);
      int step = kind == 3 ? 1 : random.nextInt(1, max / 2 + 2);
      for (int value = first; value <= last; value += step) {
        values.set(value);
      }
      return (kind == 5 ? "*" : word(first) + "-" + word(last)) + (kind == 3 ? "" : "/" + step);
    }

    private String word(int value) {
      int at = 3 * (value - min);
      if (at >= names.length() || random.nextBoolean()) {
        return (value < 10 && random.nextInt(5) == 0 ? "0" : "") + value;
      }
      String name = names.substring(at, at + 3);
      return random.nextBoolean() ? name : name.toUpperCase(Locale.ROOT);
    }
  }
}
