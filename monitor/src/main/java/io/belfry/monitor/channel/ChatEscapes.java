package io.belfry.monitor.channel;

import java.util.regex.Pattern;

/** Keeps a name or a program's output from notifying people in a chat, or from hiding a link. */
public final class ChatEscapes {
  private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

  /**
   * The start of a mention, or the middle of {@code [text](url)}. An {@code @} inside an address or
   * a name such as {@code 41@box-7} is left alone, so that it can be copied.
   */
  private static final Pattern MARKUP =
      Pattern.compile("(?<![A-Za-z0-9/])@|@(?=(?i:_?all|channel|here|everyone)|所有人)|\\](?=\\()");

  /** Chats link it as a whole, and any character added to it would break it. */
  private static final String URL = "(\\bhttps?://[\\w.-]+[\\w./:?=&%#+~-]*)";

  private static final Pattern AFTER_SLASH = Pattern.compile(URL + "(?:/?@[\\w./-]*)?|/@");

  /** Signs that count anywhere, and those that begin a list. */
  private static final Pattern MARKDOWN =
      Pattern.compile(URL + "|[\\\\*_~`|\\[\\]<>#]|(?<!\\S)[-+](?=\\s)|(?<=\\d)\\.(?= )");

  private ChatEscapes() {}

  /** For a chat that is not known. Telegram also finds a mention in {@code crawlers/@bob}. */
  public static String anyChat(String text) {
    return AFTER_SLASH
        .matcher(robot(text))
        .replaceAll(found -> found.group(1) == null ? "$0" + ZERO_WIDTH_SPACE : "$0");
  }

  /** The same, for a chat that reads Markdown. */
  public static String markdown(String text) {
    return MARKDOWN
        .matcher(anyChat(text))
        .replaceAll(found -> found.group(1) == null ? "\\\\$0" : "$0");
  }

  /** For a chat whose plain text has no escapes. The result looks the same. */
  public static String robot(String text) {
    return withoutMarkup(text).replace("<", "<" + ZERO_WIDTH_SPACE);
  }

  /** Slack needs only its three escapes, but the servers that imitate it read more as markup. */
  public static String slack(String text) {
    return withoutMarkup(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  private static String withoutMarkup(String text) {
    return MARKUP.matcher(text).replaceAll("$0" + ZERO_WIDTH_SPACE);
  }
}
