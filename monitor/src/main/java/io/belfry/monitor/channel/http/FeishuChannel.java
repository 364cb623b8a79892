package io.belfry.monitor.channel.http;

import static okio.ByteString.encodeUtf8;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Feishu or Lark group bot. It reports errors with HTTP 200 too. */
public final class FeishuChannel extends HttpChannel {
  /** The request may have 20 KB, and JSON at most doubles the text. */
  private static final int TEXT_BYTES = 8000;

  private final @Nullable String secret;
  private final Clock clock;

  public FeishuChannel(Endpoint endpoint, @Nullable String secret, Clock clock) {
    super(endpoint);
    this.secret = secret;
    this.clock = clock;
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    Map<String, Object> body = new HashMap<>();
    body.put("msg_type", "text");
    body.put(
        "content",
        Map.of("text", new NoticeText(notice).body(TEXT_BYTES, HttpChannel::escapeMentions)));
    if (secret != null) {
      String timestamp = Long.toString(clock.instant().getEpochSecond());
      body.put("timestamp", timestamp);
      // Unlike DingTalk's, this signature has the timestamp in the key and signs an empty text.
      body.put("sign", encodeUtf8("").hmacSha256(encodeUtf8(timestamp + "\n" + secret)).base64());
    }
    endpoint.postJson(body).requireCode("code", "0", FeishuChannel::failureFor);
  }

  private static ChannelFailure failureFor(String code) {
    String message = "Feishu error " + code;
    return switch (code) {
      case "11232" -> ChannelFailure.retryAfter(message + ": too many messages", THROTTLE_WAIT);
      case "19001" -> ChannelFailure.permanent(message + ": no such bot; check `url`");
      case "19021" ->
          ChannelFailure.permanent(
              message + ": wrong signature; check `secret` and this machine's clock");
      case "19022" -> ChannelFailure.permanent(message + ": this IP address is not allowed");
      case "19024" -> ChannelFailure.permanent(message + ": set the bot's keyword to Belfry");
      default -> ChannelFailure.retry(message);
    };
  }
}
