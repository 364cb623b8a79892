package io.belfry.monitor.channel;

import static io.belfry.monitor.channel.Channels.PATIENCE;
import static io.belfry.monitor.channel.Channels.failure;
import static io.belfry.monitor.notice.Notices.back;
import static io.belfry.monitor.notice.Notices.down;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.ChannelFailure.Verdict;
import io.belfry.monitor.channel.http.AlertmanagerChannel;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.channel.http.Mentions;
import io.belfry.monitor.channel.http.RobotChannel;
import io.belfry.monitor.channel.http.RobotChannel.Chat;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Notices;
import io.belfry.monitor.notice.Resolution;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.Request;
import io.belfry.testkit.provider.StandIn;
import io.belfry.testkit.provider.StandIn.Answer;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What is particular to one provider. */
class ProvidersTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DINGTALK   | 200 | {"errcode":310000}                    | PERMANENT |  0 | `secret`
          DINGTALK   | 200 | {"errcode":130101}                    | RETRY     | 60 | too many
          DINGTALK   | 200 | {"errcode":-1}                        | RETRY     |  0 | error -1
          FEISHU     | 200 | {"StatusCode":0,"code":19021}         | PERMANENT |  0 | signature
          FEISHU     | 200 | {"code":11232}                        | RETRY     | 60 | too many
          WECOM      | 200 | {"errcode":93000}                     | PERMANENT |  0 | `url`
          WECOM      | 200 | {"errcode":45009}                     | RETRY     | 60 | too many
          SLACK      | 410 | channel_is_archived                   | PERMANENT |  0 | channel_is_archived
          SLACK      | 200 | {"ok":false,"error":"not_authed"}     | RETRY     |  0 | `ok` is false
          SLACK      | 200 | {"success":false}                     | RETRY     |  0 | `success` is false
          TWILIO     | 201 | {"error_code":30002}                  | RETRY     |  0 | 30002
          WECOM      | 502 | {"errcode":0}                         | RETRY     |  0 | HTTP 502
          TWILIO     | 401 | {"code":20003}                        | PERMANENT |  0 | `auth-token`
          TWILIO     | 429 | {"code":20429}                        | RETRY     |  0 | 20429
          ALIYUN_SMS | 200 | {"Code":"isv.SMS_TEMPLATE_ILLEGAL"}   | PERMANENT |  0 | `template-code`
          ALIYUN_SMS | 200 | {"Code":"isv.BUSINESS_LIMIT_CONTROL"} | RETRY     | 60 | too many
          ALIYUN_SMS | 200 | {"Code":"isp.SYSTEM_ERROR"}           | RETRY     |  0 | SYSTEM_ERROR
          ALIYUN_SMS | 400 | {"Code":"Throttling.User"}            | RETRY     | 60 | too many
          ALIYUN_SMS | 400 | {"Code":"SignatureDoesNotMatch"}      | PERMANENT |  0 | `access-key-secret`
          """)
  void readsARefusalFromTheBody(
      Provider provider, int status, String body, Verdict verdict, int waitSeconds, String words) {
    try (var standIn = new StandIn(provider)) {
      standIn.answerWith(status, body);
      ChannelFailure failure = failure(Channels.of(provider, standIn.url()), Notices.of(down("a")));
      assertThat(failure.verdict()).isEqualTo(verdict);
      assertThat(failure.retryAfter()).hasSeconds(waitSeconds);
      assertThat(failure.reason()).contains(words);
    }
  }

  @Test
  void botSignaturesMatchTheWorkedExamples() throws Exception {
    List<Request> sent = new CopyOnWriteArrayList<>();
    try (var bot = new StandIn(Provider.DINGTALK)) {
      bot.script(
          request -> {
            sent.add(request);
            return Optional.of(new Answer(200, "{\"errcode\":0,\"code\":0}"));
          });
      var endpoint = new Endpoint(bot.url(), PATIENCE);
      new RobotChannel(Chat.DINGTALK, endpoint, "SECexample", Mentions.NONE, clockAt(1_700_000_000))
          .send(Notices.of(down("a")));
      new RobotChannel(Chat.FEISHU, endpoint, "demo", Mentions.NONE, clockAt(1_599_360_473))
          .send(Notices.of(down("a")));
    }
    assertThat(sent.get(0).uri().getRawQuery())
        .endsWith("&sign=uroalHrWHORz59talE1o26b8HuX2kOp8WlAN91F9Pj0%3D&timestamp=1700000000000");
    assertThat(sent.get(1).json().path("sign").asString())
        .isEqualTo("l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8=");
  }

  @Test
  void aWebhookGetsTheDocumentedJsonAndTheUrlsCredentials() throws Exception {
    try (var hook = new StandIn(Provider.WEBHOOK)) {
      URI url = URI.create(hook.url().toString().replace("://", "://ops:p%40ss@"));
      Channels.of(Provider.WEBHOOK, url).send(Notices.of(down("a"), back("a")));

      Request request = hook.taken().get(0).request();
      assertThat(request.header("Authorization")).isEqualTo("Basic b3BzOnBAc3M=");
      assertThat(request.json())
          .isEqualTo(
              JsonMapper.shared()
                  .readTree(
                      """
                      {"version":1,"id":"n1","console":"https://belfry.example.com/","alerts":[
                        {"id":"id-a","kind":"member-down","status":"firing","group":"crawlers",
                         "member":"a","since":"2026-03-01T10:00:00Z","left":2,
                         "summary":"crawlers/a is down (2 left)"},
                        {"id":"id-a","kind":"member-down","status":"resolved","group":"crawlers",
                         "member":"a","since":"2026-03-01T10:00:00Z","left":2,
                         "resolvedAt":"2026-03-01T10:01:30Z","summary":"crawlers/a is back (2 present)"}]}
                      """));
    }
  }

  @Test
  void aWebhookWithASmallBodyLimitGetsAMassDeathInParts() throws Exception {
    try (var hook = new StandIn(Provider.WEBHOOK)) {
      hook.script(
          request ->
              Optional.of(new Answer(413, ""))
                  .filter(tooLarge -> request.body().length() > 20_000));
      Channels.of(Provider.WEBHOOK, hook.url()).send(Notices.massDeath(Language.EN));

      assertThat(hook.taken())
          .hasSizeGreaterThan(1)
          .extracting(taken -> taken.request().json().path("id"))
          .doesNotHaveDuplicates();
      assertThat(String.join("\n", hook.texts()).lines()).hasSize(200).doesNotHaveDuplicates();
    }
  }

  @Test
  void aWebhookGetsAJobsFactsAndItsOutputOnlyWhileFiring() throws Exception {
    try (var hook = new StandIn(Provider.WEBHOOK)) {
      Alert failed = Notices.failed("export", "No space");
      Alert missed =
          Alert.firing(
              "m",
              AlertKind.JOB_MISSED,
              "jobs",
              "sitemap",
              Notices.SINCE,
              Facts.NONE.withPingMayBeLost(true));
      Channels.of(Provider.WEBHOOK, hook.url())
          .send(Notices.of(failed, failed.resolvedBy(Resolution.recovered(Notices.NOW)), missed));

      JsonNode alerts = hook.taken().get(0).request().json().path("alerts");
      assertThat(alerts.get(0).toString())
          .contains("\"exitStatus\":3,\"failures\":1,\"output\":\"No space\"");
      assertThat(alerts.get(1).toString()).doesNotContain("No space");
      assertThat(alerts.get(2).path("pingMayBeLost").asBoolean()).isTrue();
    }
  }

  @Test
  void aWebhookWithNoRoomForTheOutputStillGetsTheAlert() throws Exception {
    try (var hook = new StandIn(Provider.WEBHOOK)) {
      hook.script(
          request ->
              Optional.of(new Answer(413, "")).filter(tooLarge -> request.body().length() > 1000));
      Channels.of(Provider.WEBHOOK, hook.url())
          .send(Notices.of(Notices.failed("export", "x".repeat(4000))));

      assertThat(hook.texts()).containsExactly("Job jobs/export has failed (exit status 3)");
    }
  }

  @Test
  void alertmanagerKeepsTheOutputOfAnAlertThatItMayNotHavePassedOn() throws Exception {
    try (var alertmanager = new StandIn(Provider.ALERTMANAGER)) {
      Channel channel = Channels.of(Provider.ALERTMANAGER, alertmanager.url());
      Alert failed = Notices.failed("export", "No space");
      channel.send(Notices.of(failed));
      channel.send(Notices.of(failed.resolvedBy(Resolution.recovered(Notices.NOW))));

      assertThat(alertmanager.taken())
          .extracting(taken -> taken.request().json().at("/0/annotations/output").asString())
          .containsExactly("No space", "No space");
    }
  }

  @Test
  void alertmanagerKeepsLabelsStableAndNeedsOnlyOneReplica() throws Exception {
    try (var broken = new StandIn(Provider.ALERTMANAGER);
        var working = new StandIn(Provider.ALERTMANAGER)) {
      broken.answerWith(503, "");
      var channel =
          new AlertmanagerChannel(
              List.of(
                  new Endpoint(broken.url(), PATIENCE),
                  new Endpoint(working.url().resolve("/api/v2/alerts"), PATIENCE)),
              Map.of("severity", "page"));
      Instant began = Instant.now();
      channel.send(Notices.of(down("a")));
      channel.send(Notices.of(back("a")));
      channel.send(Notices.of(down("a"), back("a")));

      List<JsonNode> posts =
          working.taken().stream().map(taken -> taken.request().json().get(0)).toList();
      assertThat(posts)
          .extracting(post -> post.path("labels").toString())
          .containsOnly(
              "{\"alertname\":\"member-down\",\"group\":\"crawlers\",\"incident\":\"id-a\",\"member\":\"a\",\"severity\":\"page\"}");
      // The notices are dated months ago, as by a monitor whose clock is wrong.
      assertThat(posts)
          .hasSize(3)
          .extracting(post -> Instant.parse(post.path("endsAt").asString()))
          .allSatisfy(
              end ->
                  assertThat(end)
                      .isBetween(began.plusSeconds(330), Instant.now().plusSeconds(360)));
    }
  }

  private static Clock clockAt(long seconds) {
    return Clock.fixed(Instant.ofEpochSecond(seconds), ZoneOffset.UTC);
  }
}
