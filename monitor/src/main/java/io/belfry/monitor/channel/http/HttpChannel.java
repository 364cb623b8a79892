package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;
import java.time.Duration;
import java.util.regex.Pattern;

/** A channel with one endpoint. */
public abstract class HttpChannel implements Channel {
  /** Providers count messages by the minute. */
  protected static final Duration THROTTLE_WAIT = Duration.ofMinutes(1);

  private static final Pattern MENTION_START = Pattern.compile("<|@(?=(?i:all)|_all|所有人)");
  private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

  protected final Endpoint endpoint;

  protected HttpChannel(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  @Override
  public final void check() throws ChannelFailure {
    endpoint.requestRoot();
  }

  /**
   * Keeps a member's name from notifying people in a chat whose plain text has no escapes. The
   * result looks the same, but holds no tag and no {@code @all}.
   */
  static String escapeMentions(String text) {
    return MENTION_START.matcher(text).replaceAll("$0" + ZERO_WIDTH_SPACE);
  }
}
