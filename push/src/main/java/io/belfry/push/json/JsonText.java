package io.belfry.push.json;

import java.util.Arrays;
import tools.jackson.core.io.JsonStringEncoder;

/** Operations on JSON as text. */
public final class JsonText {
  private JsonText() {}

  /** The text as a JSON string, with its quotes. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, quoted);
    return quoted.append('"').toString();
  }

  /**
   * Removes the white space outside the strings of valid JSON, and may overwrite the argument. A
   * JSON generator cannot do this job, because it would also rewrite the escapes.
   */
  static byte[] compact(byte[] json) {
    int length = 0;
    boolean inString = false;
    for (int i = 0; i < json.length; i++) {
      byte b = json[i];
      if (inString || !isSpace(b)) {
        json[length++] = b;
      }
      if (b == '\\') {
        json[length++] = json[++i];
      } else if (b == '"') {
        inString = !inString;
      }
    }
    return length == json.length ? json : Arrays.copyOf(json, length);
  }

  static boolean isSpace(int c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
  }
}
