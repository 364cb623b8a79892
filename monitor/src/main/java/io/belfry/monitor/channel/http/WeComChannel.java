package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import java.util.Map;

/** A WeCom group robot. It reports errors with HTTP 200 too. */
public final class WeComChannel extends HttpChannel {
  private static final int TEXT_BYTES = 2048;

  public WeComChannel(Endpoint endpoint) {
    super(endpoint);
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    String text = new NoticeText(notice).body(TEXT_BYTES, HttpChannel::escapeMentions);
    endpoint
        .postJson(Map.of("msgtype", "text", "text", Map.of("content", text)))
        .requireCode("errcode", "0", WeComChannel::failureFor);
  }

  private static ChannelFailure failureFor(String code) {
    String message = "WeCom error " + code;
    return switch (code) {
      case "45009" -> ChannelFailure.retryAfter(message + ": too many messages", THROTTLE_WAIT);
      case "93000" -> ChannelFailure.permanent(message + ": no such robot; check `url`");
      default -> ChannelFailure.retry(message);
    };
  }
}
