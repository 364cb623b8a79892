package io.belfry.server.channel;

import static io.belfry.server.channel.ChannelFiles.down;
import static io.belfry.server.channel.ChannelFiles.notice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Notice;
import io.belfry.server.support.UserException;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.Request;
import io.belfry.testkit.provider.StandIn;
import jakarta.mail.internet.MimeUtility;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookTemplateTest {
  private static final Alert DOWN = down("a");

  @TempDir Path folder;
  private final StandIn receiver = new StandIn(Provider.WEBHOOK);
  private final List<Request> requests = new CopyOnWriteArrayList<>();
  private volatile int room = Integer.MAX_VALUE;

  @BeforeEach
  void takeAnything() {
    receiver.script(
        request ->
            Optional.of(
                new StandIn.Answer(
                    requests.size() < room && requests.add(request) ? 200 : 429, "")));
  }

  @AfterEach
  void stop() {
    receiver.close();
  }

  @Test
  void aValueArrivesUnchangedInJsonAFormAndTextByEveryFormOfTag() throws Exception {
    open("each: alert, body: '[\"{{member}}\", \"{{{member}}}\", \"{{&member}}\", {{count}}]'")
        .send(notice(DOWN));
    open("each: alert, body: 'a=1&m={{member}}', headers: {content-TYPE: application/x-www-form-urlencoded}")
        .send(notice(DOWN));
    open("each: alert, body: '{{member}}', headers: {Content-Type: text/plain}").send(notice(DOWN));

    assertThat(requests.get(0).json().valueStream().map(value -> value.asString()))
        .containsExactly(DOWN.member(), DOWN.member(), DOWN.member(), "1");
    assertThat(requests.get(1).form()).isEqualTo(Map.of("a", "1", "m", DOWN.member()));
    assertThat(requests.get(2).body()).isEqualTo(DOWN.member());
  }

  @Test
  void aValueStaysOnItsHeadersLine() throws Exception {
    open("each: alert, body: '{}', headers: {X-Who: 'is {{member}}', X-Key: 007}")
        .send(notice(DOWN));

    Request request = requests.get(0);
    assertThat(MimeUtility.decodeText(request.header("X-Who")))
        .isEqualTo("is " + DOWN.member().replace("\r\n", " "));
    assertThat(request.header("X-Injected")).isEmpty();
    assertThat(request.header("X-Key")).isEqualTo("007");
  }

  @Test
  void onlyAWebhookThatAsksGetsTheLinkToAcknowledge() throws Exception {
    assertThat(open("body: '{}'").takesAcks()).isFalse();
    assertThat(open("body: '{}', acknowledge: true").takesAcks()).isTrue();
  }

  @Test
  void headersGoWithBelfrysOwnJsonToo() throws Exception {
    open("token: t, headers: {X-Key: k}").send(notice(DOWN));

    assertThat(requests.get(0).json().path("alerts")).hasSize(1);
    assertThat(List.of(requests.get(0).header("X-Key"), requests.get(0).header("Authorization")))
        .containsExactly("k", "Bearer t");
  }

  @Test
  void aRetryGoesOnWhereARateLimitStoppedIt() throws Exception {
    Channel channel = open("each: alert, body: '\"{{id}}\"'");
    Notice notice = notice(down("a"), down("b"), down("c"));
    room = 2;
    assertThatThrownBy(() -> channel.send(notice))
        .isInstanceOf(ChannelFailure.class)
        .hasMessage("HTTP 429");
    room = 4;
    channel.send(notice);
    channel.send(notice(down("a").asReminder()));

    assertThat(requests)
        .extracting(request -> request.json().asString())
        .containsExactly("a", "b", "c", "a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          body: '["hush", "{{txet}}"]'                       | body: has an unknown variable, {{txet}}. The variables are: title, text
          body: '"{{^firing}}{{text.length}}{{/firing}}"'    | body: has an unknown variable
          body: '"{{> hush}}"'                               | body: has an unknown variable
          body: '"hush {{text"'                              | body:
          body: '"hush {{#firing}}"'                         | body: is not a valid template
          body: '["hush", {{text}}]'                         | body: does not give valid JSON.
          body: 'hush={{text}}'                              | body: does not give valid JSON.
          body: '["hush", {{#runbook}}1{{/runbook}}]'        | body: does not give valid JSON with an empty {{runbook}}
          body: '"{{member}}"'                               | body: {{member}} belongs to one alert
          body: {hush: 1}                                    | body: must be a plain value
          body: '{}', headers: {Content-Type: text/xml}      | headers.Content-Type: must be application/json
          headers: {X-Key: "hush\\nX-More: 1"}               | headers.X-Key: must be one line
          headers: {"X-Key:hush": 1}                         | headers: a header's name
          headers: {Host: hush}                              | headers.Host: is set by Belfry
          headers: {Authorization: hush}, token: hush        | headers.Authorization: cannot go with
          headers: {Title: "hush {{title}}"}                 | headers.title: may hold a variable only
          each: alert                                        | each: goes only with
          """)
  void aMistakeIsRefusedWithItsKeyAndNoSecret(String keys, String message) {
    assertThatThrownBy(() -> open(keys))
        .isInstanceOf(UserException.class)
        .hasMessageNotContaining("hush")
        .message()
        .containsIgnoringCase("belfry.yaml:2: channels.c." + message);
  }

  private Channel open(String keys) throws IOException {
    return ChannelFiles.open(
        folder, "c: {type: webhook, url: \"%s\", %s}".formatted(receiver.url(), keys), Map.of());
  }
}
