package io.belfry.monitor.notice;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.regex.Pattern;

/** Makes untrusted text safe to put in one line of a notice or a log. */
public final class Text {
  /** Controls, line separators, and the marks that reverse the direction of what follows. */
  private static final Pattern BREAKS_A_LINE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]+");

  private Text() {}

  /** The text on one line of at most {@code limit} characters, its middle left out if need be. */
  public static String line(String text, int limit) {
    int[] all = BREAKS_A_LINE.matcher(text).replaceAll(" ").strip().codePoints().toArray();
    if (all.length <= limit) {
      return new String(all, 0, all.length);
    }
    // Names differ at either end: a host at its start, a pod or a port at its end.
    int tail = limit / 3;
    return new String(all, 0, limit - tail - 1) + "~" + new String(all, all.length - tail, tail);
  }

  /** Such as {@code Asia/Shanghai} or {@code +08:00}; {@code UTC} where Java says {@code Z}. */
  public static String zone(ZoneId zone) {
    return zone.normalized().equals(ZoneOffset.UTC) ? "UTC" : zone.getId();
  }
}
