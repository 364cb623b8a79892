package io.belfry.monitor.channel.http;

import java.util.regex.Pattern;

/** Keeps a name or a program's output from notifying people in a chat, or from hiding a link. */
final class ChatEscapes {
  private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

  /**
   * The start of a mention, or the middle of {@code [text](url)}. An {@code @} inside an address or
   * a name such as {@code 41@box-7} is left alone, so that it can be copied.
   */
  private static final Pattern MARKUP =
      Pattern.compile("(?<![A-Za-z0-9/])@|@(?=(?i:_?all|channel|here|everyone)|所有人)|\\](?=\\()");

  private ChatEscapes() {}

  /** For a chat whose plain text has no escapes. The result looks the same. */
  static String robot(String text) {
    return withoutMarkup(text).replace("<", "<" + ZERO_WIDTH_SPACE);
  }

  /** Slack needs only its three escapes, but the servers that imitate it read more as markup. */
  static String slack(String text) {
    return withoutMarkup(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  private static String withoutMarkup(String text) {
    return MARKUP.matcher(text).replaceAll("$0" + ZERO_WIDTH_SPACE);
  }
}
