package io.belfry.monitor.channel;

import static io.belfry.monitor.channel.Channels.failure;
import static io.belfry.monitor.notice.Notices.down;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.belfry.monitor.channel.ChannelFailure.Verdict;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.Notices;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import io.belfry.testkit.provider.StandIn.Answer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.json.JsonMapper;

/** What holds for every provider. */
@ParameterizedClass
@EnumSource(Provider.class)
class EveryHttpChannelTest {
  private static final Notice NOTICE = Notices.of(down("爬虫-1"));

  private final Provider provider;
  private StandIn standIn;
  private Channel channel;

  EveryHttpChannelTest(Provider provider) {
    this.provider = provider;
  }

  @BeforeEach
  void start() {
    standIn = new StandIn(provider);
    channel = Channels.of(provider, standIn.url());
  }

  @AfterEach
  void stop() {
    standIn.close();
  }

  @Test
  void deliversInBothLanguagesAndATest() throws Exception {
    channel.send(NOTICE);
    channel.send(Notices.of(Language.ZH, NOTICE.alerts()));
    channel.send(Notice.test("t", Notices.NOW, Language.EN, null, ZoneOffset.UTC));

    assertThat(standIn.texts())
        .satisfiesExactly(
            text -> assertThat(text).contains("crawlers", "爬虫-1", "down", "2 left"),
            text -> assertThat(text).contains("爬虫-1", "宕机"),
            text -> assertThat(text).contains("test"));
  }

  @Test
  void accountsFor200AwkwardNamesInOneValidRequestThatPingsNobody() throws Exception {
    channel.send(Notices.massDeath(Language.EN));
    channel.send(Notices.massDeath(Language.ZH));

    assertThat(standIn.texts()).hasSize(2);
    for (String text : standIn.texts()) {
      switch (provider) {
        case WEBHOOK, ALERTMANAGER ->
            assertThat(text.lines())
                .hasSize(200)
                .allMatch(line -> line.contains("<!channel>&_*\"'爬虫"));
        case TWILIO, ALIYUN_SMS ->
            assertThat(text).containsPattern("200 down|200个宕机").contains("w0");
        case SLACK ->
            assertThat(text).contains("200", "w0&lt;!channel&gt;&amp;_*\"'爬虫").doesNotContain("<");
        case DINGTALK, FEISHU, WECOM -> {
          assertThat(text).contains("200").doesNotContain("<at", "<@", "@all");
          assertThat(text.replaceAll("\\p{Cf}", "")).contains("w0<!channel>&_*\"'爬虫");
        }
      }
    }
  }

  @Test
  void outputReachesAllButSmsAndStaysText() throws Exception {
    channel.send(Notices.of(Notices.failed("export", Notices.AWKWARD_OUTPUT)));

    String text = standIn.texts().get(0);
    var request = standIn.taken().get(0).request();
    switch (provider) {
      case WEBHOOK ->
          assertThat(request.json().at("/alerts/0/output").asString())
              .isEqualTo(Notices.AWKWARD_OUTPUT);
      case ALERTMANAGER ->
          assertThat(request.json().at("/0/annotations/output").asString())
              .isEqualTo(Notices.AWKWARD_OUTPUT);
      case TWILIO, ALIYUN_SMS -> assertThat(text).contains("export", "failed").doesNotContain("磁盘");
      case SLACK, DINGTALK, FEISHU, WECOM -> {
        assertThat(text).doesNotContainPattern("<[!a/]|@[a-z]+(?![a-z.])|\\]\\(");
        String shown = text.replaceAll("\\p{Cf}", "").replace("&lt;", "<").replace("&gt;", ">");
        assertThat(shown).contains(("\n" + Notices.AWKWARD_OUTPUT).replace("\n", "\n> "));
      }
    }
  }

  @Test
  void theLargestOutputsFitTheProvidersLimits() throws Exception {
    for (String piece : List.of("😀", "\"", "<", "\n@")) {
      String output = piece.repeat(1000) + "end";
      channel.send(
          Notices.of(
              Notices.failed("a", output),
              Notices.failed("b", output),
              Notices.failed("c", output)));
    }
    channel.send(Notices.massFailure());

    assertThat(standIn.taken())
        .hasSize(5)
        .allSatisfy(taken -> assertThat(taken.request().body().length()).isLessThan(1_000_000));
  }

  @Test
  void any2xxWithoutTheProvidersRefusalIsDelivered() {
    for (String body : List.of("{\"success\":true}", "", "[]", "{\"code\":{}}", "<p>sent</p>")) {
      for (int status : List.of(200, 202)) {
        standIn.answerWith(status, body);
        assertThatNoException().isThrownBy(() -> channel.send(NOTICE));
      }
    }
  }

  @Test
  void classifiesByStatusWhenTheBodySaysNothing() {
    for (int status : List.of(408, 429, 500, 503)) {
      standIn.script(
          request -> Optional.of(new Answer(status, "<html>", Map.of("Retry-After", "7"))));
      ChannelFailure failure = failure(channel, NOTICE);
      assertThat(failure.verdict()).isEqualTo(Verdict.RETRY);
      assertThat(failure.retryAfter()).isEqualTo(Duration.ofSeconds(7));
    }
    for (int status : List.of(301, 400, 401, 404)) {
      standIn.script(request -> Optional.of(new Answer(status, "", Map.of("Location", "/moved"))));
      ChannelFailure failure = failure(channel, NOTICE);
      assertThat(failure.verdict()).isEqualTo(Verdict.PERMANENT);
      assertThat(failure.reason()).contains("HTTP " + status);
    }
  }

  @Test
  void noFailureHoldsASecret() throws Exception {
    List<ChannelFailure> failures = new ArrayList<>();
    for (boolean json : List.of(true, false)) {
      standIn.script(
          request -> {
            String echo =
                "Cannot POST "
                    + request.uri()
                    + " "
                    + request.header("Authorization")
                    + Provider.SECRET;
            var fields =
                Map.of(
                    "errcode", echo, "errmsg", echo, "code", echo, "Code", echo, "message", echo);
            return Optional.of(
                new Answer(404, json ? JsonMapper.shared().writeValueAsString(fields) : echo));
          });
      failures.add(failure(channel, NOTICE));
    }
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      URI url =
          URI.create(standIn.url().toString().replaceFirst(":\\d+", ":" + silent.getLocalPort()));
      Channel impatient =
          Channels.of(provider, new Endpoint(url, Duration.ofMillis(50)), List.of(Provider.NUMBER));
      ChannelFailure timeout = failure(impatient, NOTICE);
      assertThat(timeout.reason()).isEqualTo("no answer within 50 ms");
      failures.add(timeout);
    }
    standIn.close();
    failures.add(failure(channel, NOTICE));

    assertThat(failures)
        .allSatisfy(
            failure ->
                assertThat(failure)
                    .hasNoCause()
                    .message()
                    .doesNotContain("hush", "Basic", Provider.NUMBER));
    assertThat(channel.toString()).doesNotContain("hush");
  }

  @Test
  void aCheckReachesTheServerAndSendsNothing() throws Exception {
    channel.check();
    assertThat(standIn.taken()).isEmpty();

    standIn.close();
    assertThat(assertThrows(ChannelFailure.class, channel::check).reason())
        .contains("cannot connect");
  }
}
