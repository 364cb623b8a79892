package io.belfry.monitor.channel;

import static io.belfry.monitor.channel.Channels.failure;
import static io.belfry.monitor.notice.Notices.down;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.ChannelFailure.Verdict;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.Notices;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.Request;
import io.belfry.testkit.provider.StandIn;
import io.belfry.testkit.provider.StandIn.Answer;
import io.belfry.testkit.provider.StandIn.Taken;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(
    value = Provider.class,
    names = {"TWILIO", "ALIYUN_SMS"})
class SmsTest {
  private static final String FIRST = "+8613800000001";
  private static final String SECOND = "+8613800000002";
  private static final String MISTYPED = "+86138003";

  private final Provider provider;
  private final StandIn standIn;

  SmsTest(Provider provider) {
    this.provider = provider;
    this.standIn = new StandIn(provider);
  }

  @AfterEach
  void stop() {
    standIn.close();
  }

  @Test
  void aRetryGivesEachNumberOnlyWhatItLacks() throws Exception {
    Channel channel = channel(FIRST, SECOND);
    standIn.script(
        request -> Optional.of(new Answer(503, "")).filter(busy -> isFor(SECOND, request)));
    assertThat(failure(channel, Notices.of(down("ant"))).verdict()).isEqualTo(Verdict.RETRY);
    failure(channel, Notice.test("t", Notices.NOW, Language.EN, null, ZoneOffset.UTC));
    assertThat(failure(channel, Notices.of(down("ant"))).reason())
        .isEqualTo("for ***0002: HTTP 503");

    standIn.behave();
    channel.send(Notices.of(down("ant"), down("bee")));

    assertThat(textsFor(FIRST))
        .satisfiesExactly(
            text -> assertThat(text).contains("ant"),
            text -> assertThat(text).contains("test"),
            text -> assertThat(text).contains("bee").doesNotContain("ant"));
    assertThat(textsFor(SECOND)).singleElement().asString().contains("2 down");
  }

  @Test
  void onlyAnAttemptThatTextsSomebodySaysSo() {
    Channel channel = channel(FIRST, SECOND);
    standIn.script(
        request -> Optional.of(new Answer(503, "")).filter(busy -> isFor(SECOND, request)));

    assertThat(failure(channel, Notices.of(down("ant"))).reachedSome()).isTrue();
    assertThat(failure(channel, Notices.of(down("ant"))).reachedSome()).isFalse();
    assertThat(failure(channel, Notices.of(down("ant"), down("bee"))).reachedSome()).isTrue();
    assertThat(textsFor(FIRST)).hasSize(2);
  }

  @Test
  void everyReminderIsSent() throws Exception {
    Channel channel = channel(FIRST);
    channel.send(Notices.of(down("ant").asReminder()));
    channel.send(Notices.of(down("ant").asReminder()));
    assertThat(textsFor(FIRST)).hasSize(2);
  }

  @Test
  void aMistypedNumberIsReportedAndHoldsNobodyUp() {
    ChannelFailure failure = failure(channel(MISTYPED, FIRST), Notices.of(down("ant")));
    assertThat(failure.verdict()).isEqualTo(Verdict.PARTIAL);
    assertThat(failure.reason()).contains("***8003", "not a mobile number");
    assertThat(textsFor(FIRST)).hasSize(1);

    assertThat(failure(channel(MISTYPED), Notices.of(down("ant"))).verdict())
        .isEqualTo(Verdict.PERMANENT);
  }

  @Test
  void theLastOfTheDaySaysSo() throws Exception {
    channel(FIRST).send(Notices.lastToday(Notices.massDeath(Language.EN)));
    assertThat(textsFor(FIRST))
        .singleElement()
        .asString()
        .containsPattern("last (SMS|message) today");
  }

  private Channel channel(String... numbers) {
    return Channels.of(provider, new Endpoint(standIn.url(), Channels.PATIENCE), List.of(numbers));
  }

  private List<String> textsFor(String number) {
    return standIn.taken().stream()
        .filter(taken -> isFor(number, taken.request()))
        .map(Taken::text)
        .toList();
  }

  private static boolean isFor(String number, Request request) {
    return request.form().containsValue(number) || request.query().containsValue(number);
  }
}
