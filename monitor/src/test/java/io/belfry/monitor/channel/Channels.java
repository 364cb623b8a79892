package io.belfry.monitor.channel;

import static io.belfry.testkit.provider.Provider.ACCOUNT;
import static io.belfry.testkit.provider.Provider.SECRET;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.belfry.monitor.channel.http.AlertmanagerChannel;
import io.belfry.monitor.channel.http.AliyunAccount;
import io.belfry.monitor.channel.http.AliyunSigner;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.channel.http.Mentions;
import io.belfry.monitor.channel.http.RobotChannel;
import io.belfry.monitor.channel.http.RobotChannel.Chat;
import io.belfry.monitor.channel.http.SlackChannel;
import io.belfry.monitor.channel.http.SmsChannel;
import io.belfry.monitor.channel.http.SmsTemplate;
import io.belfry.monitor.channel.http.TwilioAccount;
import io.belfry.monitor.channel.http.WebhookChannel;
import io.belfry.monitor.notice.Notice;
import io.belfry.testkit.provider.Provider;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Builds each provider's channel with its stand-in's credentials. */
public final class Channels {
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  private Channels() {}

  public static Channel of(Provider provider, URI url) {
    return of(provider, new Endpoint(url, PATIENCE), List.of(Provider.NUMBER));
  }

  static Channel of(Provider provider, Endpoint endpoint, List<String> numbers) {
    Clock clock = Clock.systemUTC();
    return switch (provider) {
      case WEBHOOK -> new WebhookChannel(endpoint);
      case DINGTALK -> new RobotChannel(Chat.DINGTALK, endpoint, SECRET, Mentions.NONE, clock);
      case FEISHU -> new RobotChannel(Chat.FEISHU, endpoint, SECRET, Mentions.NONE, clock);
      case WECOM -> new RobotChannel(Chat.WECOM, endpoint, null, Mentions.NONE, clock);
      case SLACK -> new SlackChannel(endpoint, Mentions.NONE);
      case ALERTMANAGER -> new AlertmanagerChannel(List.of(endpoint), Map.of());
      case TWILIO ->
          new SmsChannel(new TwilioAccount(endpoint, ACCOUNT, SECRET, Provider.SENDER), numbers);
      case ALIYUN_SMS ->
          new SmsChannel(
              new AliyunAccount(
                  endpoint,
                  new AliyunSigner(ACCOUNT, SECRET),
                  new SmsTemplate(Provider.SIGN_NAME, Provider.TEMPLATE, 35)),
              numbers);
    };
  }

  public static ChannelFailure failure(Channel channel, Notice notice) {
    return assertThrows(ChannelFailure.class, () -> channel.send(notice));
  }
}
