package io.belfry.monitor.channel.http;

import static okio.ByteString.encodeUtf8;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import java.time.Clock;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A DingTalk group robot. It reports errors with HTTP 200 too. */
public final class DingTalkChannel extends HttpChannel {
  /** The request may have 20,000 bytes, and JSON at most doubles the text. */
  private static final int TEXT_BYTES = 8000;

  private final @Nullable String secret;
  private final Clock clock;

  public DingTalkChannel(Endpoint endpoint, @Nullable String secret, Clock clock) {
    super(endpoint);
    this.secret = secret;
    this.clock = clock;
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    String text = new NoticeText(notice).body(TEXT_BYTES, HttpChannel::escapeMentions);
    signed()
        .postJson(Map.of("msgtype", "text", "text", Map.of("content", text)))
        .requireCode("errcode", "0", DingTalkChannel::failureFor);
  }

  private Endpoint signed() {
    if (secret == null) {
      return endpoint;
    }
    String timestamp = Long.toString(clock.millis());
    String sign = encodeUtf8(timestamp + "\n" + secret).hmacSha256(encodeUtf8(secret)).base64();
    return endpoint.withQuery(Map.of("timestamp", timestamp, "sign", sign));
  }

  private static ChannelFailure failureFor(String code) {
    String message = "DingTalk error " + code;
    return switch (code) {
      case "130101", "410100" ->
          ChannelFailure.retryAfter(message + ": too many messages", THROTTLE_WAIT);
      case "310000" ->
          ChannelFailure.permanent(
              message
                  + ": the robot's security settings refuse it; check `secret`, the allowed IP addresses, and that the keyword is Belfry");
      case "300001", "300005", "400101", "400102" ->
          ChannelFailure.permanent(message + ": no such robot, or it is turned off; check `url`");
      case "90030" -> ChannelFailure.permanent(message + ": the organisation's quota is used up");
      default -> ChannelFailure.retry(message);
    };
  }
}
