package io.belfry.server.channel;

import io.belfry.http.Urls;
import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.alertmanager.AlertmanagerChannel;
import io.belfry.monitor.channel.aliyun.AliyunSigner;
import io.belfry.monitor.channel.aliyun.AliyunSmsChannel;
import io.belfry.monitor.channel.aliyun.SmsTemplate;
import io.belfry.monitor.channel.dingtalk.DingTalkChannel;
import io.belfry.monitor.channel.feishu.FeishuChannel;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.channel.slack.SlackChannel;
import io.belfry.monitor.channel.twilio.TwilioChannel;
import io.belfry.monitor.channel.webhook.WebhookChannel;
import io.belfry.monitor.channel.wecom.WeComChannel;
import io.belfry.server.config.Section;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads the keys of each channel that speaks HTTP, and returns the way to build it. */
record HttpChannels(Section section, Duration timeout) {

  Supplier<Channel> webhook() {
    Optional<String> token = token();
    URI url = section.required("url", urlBeside(token));
    return () -> new WebhookChannel(endpoint(url, token));
  }

  Supplier<Channel> dingTalk() {
    URI url = url();
    Optional<String> secret = section.optionalText("secret");
    return () ->
        new DingTalkChannel(new Endpoint(url, timeout), secret.orElse(null), Clock.systemUTC());
  }

  Supplier<Channel> feishu() {
    URI url = url();
    Optional<String> secret = section.optionalText("secret");
    return () ->
        new FeishuChannel(new Endpoint(url, timeout), secret.orElse(null), Clock.systemUTC());
  }

  Supplier<Channel> weCom() {
    URI url = url();
    return () -> new WeComChannel(new Endpoint(url, timeout));
  }

  Supplier<Channel> slack() {
    URI url = url();
    return () -> new SlackChannel(new Endpoint(url, timeout));
  }

  Supplier<Channel> alertmanager() {
    Optional<String> token = token();
    List<URI> urls = section.list("url", urlBeside(token));
    if (urls.isEmpty()) {
      throw section.missing("url");
    }
    Section written = section.section("labels");
    Map<String, String> labels = new HashMap<>();
    for (String name : written.keys()) {
      if (!name.matches("[A-Za-z_]\\w*")) {
        throw written.error(name, "a label's name has only ASCII letters, digits and _.");
      }
      labels.put(name, written.text(name));
    }
    return () ->
        new AlertmanagerChannel(urls.stream().map(url -> endpoint(url, token)).toList(), labels);
  }

  Supplier<Channel> twilio() {
    URI url = smsEndpoint().orElse(TwilioChannel.ENDPOINT);
    String account =
        section.required(
            "account-sid", matching("AC\\p{XDigit}{32}", "must be AC and 32 hex digits."));
    String token = section.text("auth-token");
    String from = section.required("from", text -> text.startsWith("+") ? digits(text) : text);
    List<String> to =
        numbers(
            matching(
                "\\+\\d{7,15}",
                "each number starts with + and its country code, as in \"+15005550006\"."));
    return () -> new TwilioChannel(new Endpoint(url, timeout), account, token, from, to);
  }

  Supplier<Channel> aliyunSms() {
    URI url = smsEndpoint().orElse(AliyunSmsChannel.ENDPOINT);
    var signer =
        new AliyunSigner(
            section.required("access-key-id", HttpChannels::headerWord),
            section.text("access-key-secret"));
    var template =
        new SmsTemplate(
            section.text("sign-name"),
            section.text("template-code"),
            section.integer(
                "variable-limit",
                SmsTemplate.USUAL_VARIABLE_LIMIT,
                SmsTemplate.LEAST_VARIABLE_LIMIT,
                500));
    List<String> to =
        numbers(
            matching(
                "\\+?\\d{7,17}", "must be a list of mobile numbers, as in [\"13800000000\"]."));
    return () ->
        new AliyunSmsChannel(new Endpoint(url, timeout), signer, template, to, Clock.systemUTC());
  }

  private URI url() {
    return section.required("url", Urls::parse);
  }

  private Optional<URI> smsEndpoint() {
    return section.optional(
        "endpoint",
        text -> Urls.parseWithoutCredentials(text, "the account's key takes its place"));
  }

  /** A request has room for only one credential. */
  private static Function<String, URI> urlBeside(Optional<String> token) {
    return token.isEmpty()
        ? Urls::parse
        : text -> Urls.parseWithoutCredentials(text, "`token` takes its place");
  }

  private Optional<String> token() {
    return section.optional("token", HttpChannels::headerWord);
  }

  private Endpoint endpoint(URI url, Optional<String> token) {
    var endpoint = new Endpoint(url, timeout);
    return token.map(endpoint::withBearer).orElse(endpoint);
  }

  private List<String> numbers(Function<String, String> check) {
    List<String> numbers = section.list("to", check.compose(HttpChannels::digits));
    if (numbers.isEmpty()) {
      throw section.missing("to");
    }
    return numbers;
  }

  /** A number without what people put in it to make it readable. */
  private static String digits(String number) {
    return number.replaceAll("[\\h().-]", "");
  }

  /** The HTTP client would refuse anything else, quoting it. */
  private static String headerWord(String text) {
    return matching("[!-~]+", "must be ASCII with no spaces.").apply(text);
  }

  private static Function<String, String> matching(String pattern, String expected) {
    return text -> {
      if (!text.matches(pattern)) {
        throw new IllegalArgumentException(expected);
      }
      return text;
    };
  }
}
