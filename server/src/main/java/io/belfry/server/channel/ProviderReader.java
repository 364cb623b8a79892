package io.belfry.server.channel;

import static io.belfry.server.config.ValueParser.matching;

import io.belfry.http.Urls;
import io.belfry.monitor.channel.http.AliyunAccount;
import io.belfry.monitor.channel.http.AliyunSigner;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.channel.http.RobotChannel;
import io.belfry.monitor.channel.http.RobotChannel.Chat;
import io.belfry.monitor.channel.http.SlackChannel;
import io.belfry.monitor.channel.http.SmsTemplate;
import io.belfry.monitor.channel.http.TwilioAccount;
import io.belfry.server.channel.ProviderConfig.Stateless;
import io.belfry.server.config.Section;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads the keys of a channel that depend on its type. */
record ProviderReader(Section section, Duration timeout) {
  /** The HTTP client would refuse any other value with an error that quotes the secret. */
  private static final Function<String, String> HEADER_VALUE =
      matching("[!-~]+", "must be ASCII with no spaces.");

  ProviderConfig read(ChannelConfig.Type type) {
    return switch (type) {
      case EMAIL -> EmailConfig.read(section, timeout);
      case WEBHOOK -> WebhookReader.read(section, section.required("url", urlWithToken()));
      case ALIYUN_SMS -> aliyun();
      case TWILIO -> twilio();
      case DINGTALK -> robot(Chat.DINGTALK, type);
      case FEISHU -> robot(Chat.FEISHU, type);
      case WECOM -> robot(Chat.WECOM, type);
      case SLACK ->
          new Stateless(
              new SlackChannel(
                  section.required("url", this::endpoint), new MentionReader(type).read(section)));
      case ALERTMANAGER -> alertmanager();
    };
  }

  private ProviderConfig robot(Chat chat, ChannelConfig.Type type) {
    Endpoint endpoint = section.required("url", this::endpoint);
    String secret = chat == Chat.WECOM ? null : section.optionalText("secret").orElse(null);
    return new Stateless(
        new RobotChannel(
            chat, endpoint, secret, new MentionReader(type).read(section), Clock.systemUTC()));
  }

  private ProviderConfig alertmanager() {
    List<Endpoint> replicas = section.requiredList("url", urlWithToken());
    Section given = section.section("labels");
    Map<String, String> labels = new HashMap<>();
    for (String name : given.keys()) {
      if (!name.matches("[A-Za-z_]\\w*")) {
        throw given.error(name, "a label's name has only ASCII letters, digits and _.");
      }
      labels.put(name, given.text(name));
    }
    return new ProviderConfig.Alertmanager(replicas, Map.copyOf(labels));
  }

  private ProviderConfig twilio() {
    var account =
        new TwilioAccount(
            smsEndpoint(TwilioAccount.ENDPOINT),
            section.required(
                "account-sid", matching("AC\\p{XDigit}{32}", "must be AC and 32 hex digits.")),
            section.text("auth-token"),
            section.required(
                "from", text -> text.startsWith("+") ? withoutSeparators(text) : text));
    String expected = "each number starts with + and its country code, as in \"+15005550006\".";
    return new ProviderConfig.Sms(account, phoneNumbers("\\+\\d{7,15}", expected));
  }

  private ProviderConfig aliyun() {
    Endpoint endpoint = smsEndpoint(AliyunAccount.ENDPOINT);
    String keyId = section.required("access-key-id", HEADER_VALUE);
    var signer = new AliyunSigner(keyId, section.text("access-key-secret"));
    var template =
        new SmsTemplate(
            section.text("sign-name"),
            section.text("template-code"),
            section.integer("variable-limit", 35, SmsTemplate.LEAST_VARIABLE_LIMIT, 500));
    var account = new AliyunAccount(endpoint, signer, template);
    String expected = "must be a list of mobile numbers, as in [\"13800000000\"].";
    return new ProviderConfig.Sms(account, phoneNumbers("\\+?\\d{7,17}", expected));
  }

  private Endpoint endpoint(String url) {
    return new Endpoint(Urls.parse(url), timeout);
  }

  /** A token and a login in the URL would both need the one Authorization header. */
  private Function<String, Endpoint> urlWithToken() {
    Optional<String> token = section.optional("token", HEADER_VALUE);
    return token.isEmpty()
        ? this::endpoint
        : url -> withoutLogin(url, "`token` takes its place").withBearer(token.get());
  }

  private Endpoint smsEndpoint(URI fallback) {
    return section
        .optional("endpoint", url -> withoutLogin(url, "the account's key takes its place"))
        .orElse(new Endpoint(fallback, timeout));
  }

  private Endpoint withoutLogin(String url, String reason) {
    return new Endpoint(Urls.parseWithoutCredentials(url, reason), timeout);
  }

  private List<String> phoneNumbers(String pattern, String expected) {
    return section.requiredList(
        "to", matching(pattern, expected).compose(ProviderReader::withoutSeparators));
  }

  private static String withoutSeparators(String phoneNumber) {
    return phoneNumber.replaceAll("[\\h().-]", "");
  }
}
