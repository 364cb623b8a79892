package io.belfry.monitor.channel.http;

import static io.belfry.monitor.channel.ChannelFailure.permanent;
import static io.belfry.monitor.channel.ChannelFailure.retry;
import static io.belfry.monitor.channel.ChannelFailure.throttled;
import static okio.ByteString.encodeUtf8;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.ChatEscapes;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group robot of DingTalk, Feishu (Lark) or WeCom. All three report errors with HTTP 200 too.
 *
 * @param secret signs each request, if the robot wants that. WeCom has no signature
 */
public record RobotChannel(
    Chat chat, Endpoint endpoint, @Nullable String secret, Mentions mentions, Clock clock)
    implements HttpChannel {
  public enum Chat {
    DINGTALK,
    FEISHU,
    WECOM
  }

  /** DingTalk and Feishu take a request of 20,000 bytes, and JSON at most doubles the text. */
  private static final int TEXT_BYTES = 8000;

  private static final int WECOM_TEXT_BYTES = 2048;

  @Override
  public boolean takesAcks() {
    return true;
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    var text = new NoticeText(notice);
    Mentions who = mentions.in(notice);
    switch (chat) {
      case DINGTALK ->
          signedForDingTalk()
              .postJson(dingTalkBody(text, who))
              .requireCode("errcode", "0", RobotChannel::dingTalkFailure);
      case FEISHU ->
          endpoint
              .postJson(feishuBody(text, who))
              .requireCode("code", "0", RobotChannel::feishuFailure);
      case WECOM ->
          endpoint
              .postJson(weComBody(text, who))
              .requireCode("errcode", "0", RobotChannel::weComFailure);
    }
  }

  /** DingTalk wants each person both in {@code at} and in the text. */
  private static Map<String, Object> dingTalkBody(NoticeText text, Mentions who) {
    String names =
        Stream.concat(who.phones().stream(), who.ids().stream())
            .map(name -> "@" + name)
            .collect(Collectors.joining(" "));
    Map<String, Object> body = new HashMap<>();
    body.put("msgtype", "text");
    body.put("text", Map.of("content", text.body(TEXT_BYTES, ChatEscapes::robot, names)));
    if (!who.equals(Mentions.NONE)) {
      body.put(
          "at", Map.of("atMobiles", who.phones(), "atUserIds", who.ids(), "isAtAll", who.all()));
    }
    return body;
  }

  private static Map<String, Object> weComBody(NoticeText text, Mentions who) {
    Map<String, Object> fields = new HashMap<>();
    fields.put("content", text.body(WECOM_TEXT_BYTES, ChatEscapes::robot));
    if (!who.equals(Mentions.NONE)) {
      fields.put("mentioned_list", who.idsAnd("@all"));
      fields.put("mentioned_mobile_list", who.phones());
    }
    return Map.of("msgtype", "text", "text", fields);
  }

  private Endpoint signedForDingTalk() {
    if (secret == null) {
      return endpoint;
    }
    String timestamp = Long.toString(clock.millis());
    String sign = encodeUtf8(timestamp + "\n" + secret).hmacSha256(encodeUtf8(secret)).base64();
    return endpoint.withQuery(Map.of("timestamp", timestamp, "sign", sign));
  }

  private Map<String, Object> feishuBody(NoticeText text, Mentions who) {
    String tags =
        who.idsAnd("all").stream()
            .map(id -> "<at user_id=\"" + id + "\"></at>")
            .collect(Collectors.joining(" "));
    Map<String, Object> body = new HashMap<>();
    body.put("msg_type", "text");
    body.put("content", Map.of("text", text.body(TEXT_BYTES, ChatEscapes::robot, tags)));
    if (secret != null) {
      String timestamp = Long.toString(clock.instant().getEpochSecond());
      body.put("timestamp", timestamp);
      // Unlike DingTalk's, this signature has the timestamp in the key and signs an empty text.
      body.put("sign", encodeUtf8("").hmacSha256(encodeUtf8(timestamp + "\n" + secret)).base64());
    }
    return body;
  }

  private static ChannelFailure dingTalkFailure(String code) {
    String message = "DingTalk error " + code;
    return switch (code) {
      case "130101", "410100" -> throttled(message);
      case "310000" ->
          permanent(
              message
                  + ": the robot's security settings refuse it; check `secret`, the allowed IP addresses, and that the keyword is Belfry");
      case "300001", "300005", "400101", "400102" ->
          permanent(message + ": no such robot, or it is turned off; check `url`");
      case "90030" -> permanent(message + ": the organisation's quota is used up");
      default -> retry(message);
    };
  }

  private static ChannelFailure feishuFailure(String code) {
    String message = "Feishu error " + code;
    return switch (code) {
      case "11232" -> throttled(message);
      case "19001" -> permanent(message + ": no such bot; check `url`");
      case "19021" ->
          permanent(message + ": wrong signature; check `secret` and this machine's clock");
      case "19022" -> permanent(message + ": this IP address is not allowed");
      case "19024" -> permanent(message + ": set the bot's keyword to Belfry");
      default -> retry(message);
    };
  }

  private static ChannelFailure weComFailure(String code) {
    String message = "WeCom error " + code;
    return switch (code) {
      case "45009" -> throttled(message);
      case "93000" -> permanent(message + ": no such robot; check `url`");
      default -> retry(message);
    };
  }

  /** Hides the secret. */
  @Override
  public String toString() {
    return chat + " robot";
  }
}
