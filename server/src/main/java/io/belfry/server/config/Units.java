package io.belfry.server.config;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses durations and sizes. The message of an error says how to write one. */
public final class Units {
  private static final Pattern AMOUNT =
      Pattern.compile("\\G(\\d{1,12}(?:\\.\\d{1,6})?) *([a-z]*) *");
  private static final Map<String, Long> MILLIS =
      Map.of(
          "ms", 1L, "s", 1_000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Map<String, Long> BYTES =
      Map.of(
          "", 1L, "b", 1L, "kb", 1L << 10, "kib", 1L << 10, "mb", 1L << 20, "mib", 1L << 20, "gb",
          1L << 30, "gib", 1L << 30);
  private static final long LONGEST_MILLIS = Duration.ofDays(36_500).toMillis();

  private Units() {}

  /** Reads 500ms, 6s, 1.5h or 1h30m. Only 0 may go without a unit. */
  public static Duration duration(String text) {
    return text.strip().equals("0")
        ? Duration.ZERO
        : Duration.ofMillis(
            sum(
                text,
                MILLIS,
                LONGEST_MILLIS,
                "a duration with its unit, such as 500ms, 30s, 5m, 4h or 1d"));
  }

  /** Writes a positive duration as {@link #duration} reads it, such as 1h30m. */
  public static String format(Duration duration) {
    var text = new StringBuilder();
    long rest = duration.toMillis();
    for (String unit : List.of("d", "h", "m", "s", "ms")) {
      long size = requireNonNull(MILLIS.get(unit));
      if (rest >= size) {
        text.append(rest / size).append(unit);
        rest %= size;
      }
    }
    return text.toString();
  }

  /** Reads 512, 16KB or 1.5GB, in powers of 1,024. */
  public static long bytes(String text) {
    return sum(text, BYTES, 1L << 50, "a size such as 512, 16KB, 8MB or 1GB");
  }

  private static long sum(String text, Map<String, Long> units, long most, String expected) {
    String typed = text.strip().toLowerCase(Locale.ROOT);
    Matcher amount = AMOUNT.matcher(typed);
    BigDecimal total = BigDecimal.ZERO;
    int end = 0;
    while (amount.find()) {
      Long unit = units.get(amount.group(2));
      // Without the second test, "1 000" would add up to one byte.
      if (unit == null || (amount.group(2).isEmpty() && amount.group().length() < typed.length())) {
        break;
      }
      total = total.add(new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit)));
      end = amount.end();
    }
    if (end == 0 || end < typed.length() || total.compareTo(BigDecimal.valueOf(most)) > 0) {
      throw new IllegalArgumentException("must be " + expected + ".");
    }
    return total.longValue();
  }
}
