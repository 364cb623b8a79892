package io.belfry.server.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * When a program ended, as a line that another process can read: wall time in milliseconds,
 * monotonic time in nanoseconds, and the id of this boot. On Linux all processes share one
 * monotonic clock until the next boot, so wall time is used only after that.
 */
final class EndTime {
  private static final Pattern LINE = Pattern.compile("(\\d{1,13}) (-?\\d{1,18}) (\\S+)");
  private static final String UNKNOWN_BOOT = "-";

  private EndTime() {}

  static String format(Duration age) {
    long wallMillis = System.currentTimeMillis() - age.toMillis();
    return wallMillis + " " + (System.nanoTime() - age.toNanos()) + " " + bootId();
  }

  /** Zero if the line is damaged or lies in the future. */
  static Duration age(String line) {
    Matcher time = LINE.matcher(line);
    if (!time.matches()) {
      return Duration.ZERO;
    }
    Duration age =
        !time.group(3).equals(UNKNOWN_BOOT) && time.group(3).equals(bootId())
            ? Duration.ofNanos(System.nanoTime() - Long.parseLong(time.group(2)))
            : Duration.ofMillis(System.currentTimeMillis() - Long.parseLong(time.group(1)));
    return age.isNegative() ? Duration.ZERO : age;
  }

  private static String bootId() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    } catch (IOException notLinux) {
      return UNKNOWN_BOOT;
    }
  }
}
