package io.belfry.push.json;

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
}
