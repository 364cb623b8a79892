package io.belfry.monitor.schedule;

import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of the five fields of a cron expression, and how its text is read. */
enum CronField {
  MINUTE("minute", 0, 59),
  HOUR("hour", 0, 23),
  DAY("day of the month", 1, 31),
  MONTH(
      "month", 1, 12, "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov",
      "dec"),
  WEEKDAY("day of the week", 0, 7, "sun", "mon", "tue", "wed", "thu", "fri", "sat");

  private static final Pattern TERM =
      Pattern.compile("(?:\\*|(?<first>\\w+)(?:-(?<last>\\w+))?)(?:/(?<step>\\d{1,9}))?");
  private static final Pattern QUARTZ_DAY = Pattern.compile("\\d*[lw]|lw|l-\\d+|\\w+#\\d");

  private final String label;
  private final int min;
  private final int max;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> names;

  CronField(String label, int min, int max, String... names) {
    this.label = label;
    this.min = min;
    this.max = max;
    this.names = List.of(names);
  }

  /** The values that the text stands for. Sunday may be 0, 7 or both. */
  BitSet parse(String text) {
    var values = new BitSet();
    for (String term : text.toLowerCase(Locale.ROOT).split(",", -1)) {
      add(term, values);
    }
    return values;
  }

  private void add(String term, BitSet values) {
    if (term.equals("?")) {
      throw error("is ?, which Quartz and Spring know, but cron does not. Write * instead.");
    }
    if ((this == DAY || this == WEEKDAY) && QUARTZ_DAY.matcher(term).matches()) {
      throw error(
          "has L, W or #, which Quartz knows, but cron does not. List the days, or use `every`.");
    }
    Matcher parts = TERM.matcher(term);
    if (!parts.matches()) {
      throw error(
          "must be *, a number, a range such as 1-5, a step such as */2, or a list of those with commas and no spaces.");
    }
    int first = parts.group("first") == null ? min : value(parts.group("first"));
    int last = parts.group("first") == null ? max : first;
    int step = parts.group("step") == null ? 1 : Integer.parseInt(parts.group("step"));
    if (parts.group("last") != null) {
      last = value(parts.group("last"));
    } else if (parts.group("first") != null && parts.group("step") != null) {
      throw error(
          "has a step with no range, which cron refuses. Write %s/%d."
              .formatted(first == min ? "*" : first + "-" + max, step));
    }
    if (step == 0) {
      throw error("has a step of 0. Make it 1 or more.");
    }
    if (last < first) {
      throw error("has a range that runs backwards. Write " + forwards(first, last) + ".");
    }
    for (int value = first; value <= last; value += step) {
      values.set(value);
    }
  }

  private String forwards(int first, int last) {
    String start = last == min ? String.valueOf(min) : min + "-" + last;
    return first + "-" + max + (this == WEEKDAY && last == min ? "" : "," + start);
  }

  private int value(String word) {
    if (names.contains(word)) {
      return min + names.indexOf(word);
    }
    int value = word.matches("\\d{1,9}") ? Integer.parseInt(word) : -1;
    if (value < min || value > max) {
      String orName = names.isEmpty() ? "" : ", or three letters such as " + names.get(1);
      throw error("must be from " + min + " to " + max + orName + ".");
    }
    return value;
  }

  private IllegalArgumentException error(String problem) {
    return new IllegalArgumentException("the " + label + " " + problem);
  }
}
