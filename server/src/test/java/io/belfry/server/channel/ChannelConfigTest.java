package io.belfry.server.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Notice;
import io.belfry.server.config.ConfigFile;
import io.belfry.server.config.Section;
import io.belfry.server.support.CheckReport;
import io.belfry.server.support.CheckReport.Finding;
import io.belfry.server.support.UserException;
import io.belfry.testkit.Mailbox;
import io.belfry.testkit.Ports;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChannelConfigTest {
  private static final Notice TEST =
      Notice.test("t", Instant.EPOCH, Language.EN, null, ZoneOffset.UTC);

  @TempDir Path folder;

  @Test
  void readsRoutesAndTheirDefaults() throws IOException {
    List<NamedChannel> channels =
        open(
            """
             钉钉: {type: DingTalk, url: "http://127.0.0.1:1/robot"}
             sms: {type: aliyun-sms, access-key-id: k, access-key-secret: s, sign-name: n,
               template-code: SMS_1, to: 13800000000, groups: [gateways], kinds: Member-Down,
               after: 5m, resolved: false}
             """);

    assertThat(channels)
        .extracting(NamedChannel::name, NamedChannel::type, NamedChannel::route)
        .containsExactly(
            tuple("钉钉", "dingtalk", Route.EVERYTHING),
            tuple(
                "sms",
                "aliyun-sms",
                new Route(
                    Set.of("gateways"),
                    Set.of(AlertKind.MEMBER_DOWN),
                    Duration.ofMinutes(5),
                    false,
                    OptionalInt.of(40))));
  }

  @Test
  void takesNumbersTokensAndNamesAsPeopleTypeThem() throws Exception {
    try (var twilio = new StandIn(Provider.TWILIO);
        var hook = new StandIn(Provider.WEBHOOK);
        var mailbox = new Mailbox()) {
      String yaml =
          """
          sms: {type: twilio, endpoint: "%s/", account-sid: %s, auth-token: %s,
            from: MG0123456789abcdef0123456789abcdef, to: [+15005550001, "+1 (500) 555-0002"]}
          hook: {type: webhook, url: "%s", token: 007}
          mail: {type: email, host: 127.0.0.1, port: %d, security: None,
            from: 钟楼 <belfry@example.com>, to: 值班 <ops@example.com>}
          """
              .formatted(
                  twilio.url(), Provider.ACCOUNT, Provider.SECRET, hook.url(), mailbox.port());
      for (NamedChannel named : open(yaml)) {
        named.channel().send(TEST);
      }

      assertThat(twilio.taken())
          .extracting(taken -> taken.request().form())
          .allMatch(form -> form.containsKey("MessagingServiceSid"))
          .extracting(form -> form.get("To"))
          .containsExactly("+15005550001", "+15005550002");
      assertThat(hook.taken().get(0).request().header("Authorization")).isEqualTo("Bearer 007");
      assertThat(mailbox.awaitMail("test").subject()).startsWith("[Belfry]");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {type: pager}                                              | c.type: must be one of: email, webhook
          {type: slack}                                              | c.url: is missing
          {type: slack, url: "hooks.example.com/hush"}               | c.url: must be a whole URL
          {type: wecom, url: "http://h/hush", secret: hush}          | c.secret: unknown key
          {type: webhook, url: "http://h/", kinds: [test]}           | c.kinds: must be a list of: member-down
          {type: webhook, url: "http://h/", token: "hush 秘"}        | c.token: must be ASCII
          {type: alertmanager, url: "http://h/", labels: {a-b: x}}   | c.labels.a-b: a label's name
          {type: email, host: "h:465", from: a@b.c, to: a@b.c}       | c.host: must be only a host
          {type: email, host: h, from: a@b.c, to: "a@b.c, d@e.f"}    | c.to: must be one address
          {type: email, host: h, from: a@b.c, to: []}                | c.to: is missing
          {type: email, host: h, password: hush, from: a@b.c}        | c.username: is missing
          {type: email, host: h, from: a@b.c, to: a@b.c, ca-file: x} | c.ca-file:
          {type: twilio, account-sid: hush}                          | c.account-sid: must be AC
          """)
  void anErrorNamesItsKeyAndNoSecret(String channel, String message) {
    assertThatThrownBy(() -> open("c: " + channel))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("belfry.yaml:2: channels." + message)
        .hasMessageNotContaining("hush");
  }

  @Test
  void aCheckTriesEachChannelAndSendsNothing() throws IOException {
    try (var mailbox = new Mailbox()) {
      var report = new CheckReport();
      Section root =
          load(
              """
           mail: {type: email, host: 127.0.0.1, port: %1$d, security: none, from: a@b.c, to: a@b.c}
           guarded: {type: email, host: 127.0.0.1, port: %1$d, from: a@b.c, to: a@b.c}
           hook: {type: webhook, url: "http://127.0.0.1:%2$d/hush"}
           """
                  .formatted(mailbox.port(), Ports.free()));
      ChannelConfig.readAll(root).forEach(channel -> channel.check(root.locations(), report));

      assertThat(report.findings()).extracting(Finding::ok).containsExactly(true, false, false);
      assertThat(report.findings().toString())
          .contains("STARTTLS", "cannot connect")
          .doesNotContain("hush");
      assertThat(mailbox.mails()).isEmpty();
    }
  }

  private List<NamedChannel> open(String yaml) throws IOException {
    Section root = load(yaml);
    List<ChannelConfig> channels = ChannelConfig.readAll(root);
    root.refuseUnknownKeys();
    return channels.stream().map(channel -> channel.open(root.locations())).toList();
  }

  private Section load(String channels) throws IOException {
    Path file =
        Files.writeString(folder.resolve("belfry.yaml"), "channels:\n" + channels.indent(2));
    return new ConfigFile(file, Map.of()).root();
  }
}
