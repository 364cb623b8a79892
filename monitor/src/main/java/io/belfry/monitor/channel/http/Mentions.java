package io.belfry.monitor.channel.http;

import java.util.regex.Pattern;

/** Keeps a member's name from pinging people in a chat whose plain text has no escapes. */
public final class Mentions {
  private static final Pattern OPENER = Pattern.compile("<|@(?=(?i:all)|_all|所有人)");
  private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

  private Mentions() {}

  /** Looks the same to a reader, but holds no tag and no {@code @all}. */
  public static String escape(String text) {
    return OPENER.matcher(text).replaceAll("$0" + ZERO_WIDTH_SPACE);
  }
}
