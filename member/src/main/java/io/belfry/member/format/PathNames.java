package io.belfry.member.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;

/** Turns any group or member name into one segment of a ZooKeeper path, and back. */
public final class PathNames {
  private PathNames() {}

  /** Percent-encodes only what ZooKeeper forbids or this format uses, so Chinese stays legible. */
  public static String encode(String name) {
    if (name.equals(".") || name.equals("..")) {
      return name.replace(".", "%2E");
    }
    var segment = new StringBuilder();
    for (int point : name.codePoints().toArray()) {
      String character = Character.toString(point);
      segment.append(needsEscape(point) ? URLEncoder.encode(character, UTF_8) : character);
    }
    return segment.toString();
  }

  /** Reverses {@link #encode}. A segment with a broken escape is returned unchanged. */
  public static String decode(String segment) {
    try {
      return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException brokenEscape) {
      return segment;
    }
  }

  private static boolean needsEscape(int point) {
    return "%/@".indexOf(point) >= 0
        || Character.isISOControl(point)
        || (point >= 0xD800 && point <= 0xF8FF)
        || point >= 0xFFF0;
  }
}
