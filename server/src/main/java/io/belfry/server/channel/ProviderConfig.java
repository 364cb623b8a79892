package io.belfry.server.channel;

import static io.belfry.server.config.ValueParser.matching;

import io.belfry.http.Urls;
import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.http.AlertmanagerChannel;
import io.belfry.monitor.channel.http.AliyunSigner;
import io.belfry.monitor.channel.http.AliyunSmsChannel;
import io.belfry.monitor.channel.http.DingTalkChannel;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.channel.http.FeishuChannel;
import io.belfry.monitor.channel.http.SlackChannel;
import io.belfry.monitor.channel.http.SmsTemplate;
import io.belfry.monitor.channel.http.TwilioChannel;
import io.belfry.monitor.channel.http.WeComChannel;
import io.belfry.monitor.channel.http.WebhookChannel;
import io.belfry.server.config.Secret;
import io.belfry.server.config.Section;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The keys of one type of channel. A URL is a secret, because it often holds the credential. */
public interface ProviderConfig {
  /**
   * Builds the channel.
   *
   * @throws UserException if its {@code ca-file} cannot be read
   */
  Channel open(Duration timeout);

  record Webhook(Secret<URI> url, Optional<Secret<String>> token) implements ProviderConfig {
    static Webhook read(Section section) {
      Optional<Secret<String>> token = section.optional("token", headerValue()).map(Secret::new);
      return new Webhook(new Secret<>(section.required("url", urlParser(token))), token);
    }

    @Override
    public Channel open(Duration timeout) {
      return new WebhookChannel(endpoint(url.value(), token, timeout));
    }
  }

  record DingTalk(Secret<URI> url, Optional<Secret<String>> secret) implements ProviderConfig {
    @Override
    public Channel open(Duration timeout) {
      return new DingTalkChannel(
          new Endpoint(url.value(), timeout), Secret.valueOrNull(secret), Clock.systemUTC());
    }
  }

  record Feishu(Secret<URI> url, Optional<Secret<String>> secret) implements ProviderConfig {
    @Override
    public Channel open(Duration timeout) {
      return new FeishuChannel(
          new Endpoint(url.value(), timeout), Secret.valueOrNull(secret), Clock.systemUTC());
    }
  }

  record WeCom(Secret<URI> url) implements ProviderConfig {
    @Override
    public Channel open(Duration timeout) {
      return new WeComChannel(new Endpoint(url.value(), timeout));
    }
  }

  record Slack(Secret<URI> url) implements ProviderConfig {
    @Override
    public Channel open(Duration timeout) {
      return new SlackChannel(new Endpoint(url.value(), timeout));
    }
  }

  record Alertmanager(
      Secret<List<URI>> urls, Optional<Secret<String>> token, Map<String, String> labels)
      implements ProviderConfig {
    static Alertmanager read(Section section) {
      Optional<Secret<String>> token = section.optional("token", headerValue()).map(Secret::new);
      List<URI> urls = section.requiredList("url", urlParser(token));
      Section given = section.section("labels");
      Map<String, String> labels = new HashMap<>();
      for (String name : given.keys()) {
        if (!name.matches("[A-Za-z_]\\w*")) {
          throw given.error(name, "a label's name has only ASCII letters, digits and _.");
        }
        labels.put(name, given.text(name));
      }
      return new Alertmanager(new Secret<>(urls), token, Map.copyOf(labels));
    }

    @Override
    public Channel open(Duration timeout) {
      return new AlertmanagerChannel(
          urls.value().stream().map(url -> endpoint(url, token, timeout)).toList(), labels);
    }
  }

  record Twilio(Secret<URI> url, String account, Secret<String> token, String from, List<String> to)
      implements ProviderConfig {
    static Twilio read(Section section) {
      return new Twilio(
          smsEndpoint(section, TwilioChannel.ENDPOINT),
          section.required(
              "account-sid", matching("AC\\p{XDigit}{32}", "must be AC and 32 hex digits.")),
          new Secret<>(section.text("auth-token")),
          section.required("from", text -> text.startsWith("+") ? withoutSeparators(text) : text),
          phoneNumbers(
              section,
              "\\+\\d{7,15}",
              "each number starts with + and its country code, as in \"+15005550006\"."));
    }

    @Override
    public Channel open(Duration timeout) {
      var endpoint = new Endpoint(url.value(), timeout);
      return new TwilioChannel(endpoint, account, token.value(), from, to);
    }
  }

  record AliyunSms(
      Secret<URI> url,
      String keyId,
      Secret<String> keySecret,
      SmsTemplate template,
      List<String> to)
      implements ProviderConfig {
    static AliyunSms read(Section section) {
      return new AliyunSms(
          smsEndpoint(section, AliyunSmsChannel.ENDPOINT),
          section.required("access-key-id", headerValue()),
          new Secret<>(section.text("access-key-secret")),
          new SmsTemplate(
              section.text("sign-name"),
              section.text("template-code"),
              section.integer(
                  "variable-limit",
                  SmsTemplate.USUAL_VARIABLE_LIMIT,
                  SmsTemplate.LEAST_VARIABLE_LIMIT,
                  500)),
          phoneNumbers(
              section,
              "\\+?\\d{7,17}",
              "must be a list of mobile numbers, as in [\"13800000000\"]."));
    }

    @Override
    public Channel open(Duration timeout) {
      var signer = new AliyunSigner(keyId, keySecret.value());
      return new AliyunSmsChannel(
          new Endpoint(url.value(), timeout), signer, template, to, Clock.systemUTC());
    }
  }

  private static Secret<URI> smsEndpoint(Section section, URI fallback) {
    String reason = "the account's key takes its place";
    Optional<URI> url =
        section.optional("endpoint", text -> Urls.parseWithoutCredentials(text, reason));
    return new Secret<>(url.orElse(fallback));
  }

  /** A token and a login in the URL would both need the one Authorization header. */
  private static Function<String, URI> urlParser(Optional<Secret<String>> token) {
    return token.isEmpty()
        ? Urls::parse
        : text -> Urls.parseWithoutCredentials(text, "`token` takes its place");
  }

  private static Endpoint endpoint(URI url, Optional<Secret<String>> token, Duration timeout) {
    var endpoint = new Endpoint(url, timeout);
    return token.map(Secret::value).map(endpoint::withBearer).orElse(endpoint);
  }

  private static List<String> phoneNumbers(Section section, String pattern, String expected) {
    return section.requiredList(
        "to", matching(pattern, expected).compose(ProviderConfig::withoutSeparators));
  }

  private static String withoutSeparators(String phoneNumber) {
    return phoneNumber.replaceAll("[\\h().-]", "");
  }

  /** The HTTP client would refuse any other value with an error that quotes the secret. */
  private static Function<String, String> headerValue() {
    return matching("[!-~]+", "must be ASCII with no spaces.");
  }
}
