package io.belfry.push.json;

import java.nio.CharBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Jackson refuses a key with an escape for half of a surrogate pair. RFC 8259 allows that, and
 * JavaScript writes it for text that was cut inside an emoji.
 */
final class LoneSurrogates {
  /** A string, and the colon if it is a key. It never backtracks, and needs no closing quote. */
  private static final Pattern STRING = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"?(\\s*+:)?");

  /** A whole pair, half of one (group 1 is its first digit), or any other escape. */
  private static final Pattern ESCAPE =
      Pattern.compile("(?i)\\\\(?:ud[89ab]..\\\\ud[c-f]|u(d)[89a-f]|.)");

  private LoneSurrogates() {}

  /** Changes each such escape, in the parser's copy, to one for a private-use character. */
  static void maskInKeys(CharBuffer json) {
    if (!mayHaveSurrogateEscape(json.array(), json.limit())) {
      return;
    }
    Matcher escape = ESCAPE.matcher(json);
    for (Matcher string = STRING.matcher(json); string.find(); ) {
      escape.region(string.start(), string.end());
      while (string.start(1) >= 0 && escape.find()) {
        if (escape.start(1) >= 0) {
          json.put(escape.start(1), 'e');
        }
      }
    }
  }

  private static boolean mayHaveSurrogateEscape(char[] json, int length) {
    for (int i = 0; i < length - 2; i++) {
      if (json[i] == '\\' && (json[i + 2] == 'd' || json[i + 2] == 'D')) {
        return true;
      }
    }
    return false;
  }
}
