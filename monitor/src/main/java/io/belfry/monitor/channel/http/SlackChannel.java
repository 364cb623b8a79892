package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.ChatEscapes;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** An incoming webhook, of Slack or of a server that imitates it. */
public record SlackChannel(Endpoint endpoint, Mentions mentions) implements HttpChannel {
  /** Slack splits a longer text over several messages. */
  private static final int TEXT_BYTES = 4000;

  /** Such as {@code channel_is_archived}. */
  private static final Pattern ERROR_CODE = Pattern.compile("[a-z]{1,16}(_[a-z]{1,16}){1,5}");

  @Override
  public boolean takesAcks() {
    return true;
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    String tags =
        mentions.in(notice).idsAnd("channel").stream()
            .map(SlackChannel::tag)
            .collect(Collectors.joining(" "));
    String text = new NoticeText(notice).body(TEXT_BYTES, ChatEscapes::slack, tags);
    ProviderResponse reply =
        endpoint.postJson(
            Map.of("text", text, "mrkdwn", false, "unfurl_links", false, "unfurl_media", false));
    String body = reply.response().body().strip();
    if (!reply.successful() && ERROR_CODE.matcher(body).matches()) {
      throw reply.failure(", Slack error " + body);
    }
    reply.requireSuccess();
    // Slack's Web API has the first of these flags, and Rocket.Chat the second.
    for (String flag : List.of("ok", "success")) {
      if (reply.code(flag).filter("false"::equals).isPresent()) {
        throw reply.failure(", but the answer says that `" + flag + "` is false; check `url`");
      }
    }
  }

  private static String tag(String id) {
    if (id.equals("channel") || id.equals("here")) {
      return "<!" + id + ">";
    }
    return id.startsWith("S") ? "<!subteam^" + id + ">" : "<@" + id + ">";
  }
}
