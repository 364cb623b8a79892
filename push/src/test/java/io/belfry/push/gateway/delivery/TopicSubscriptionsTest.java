package io.belfry.push.gateway.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.push.gateway.GatewayFixture;
import io.belfry.testkit.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TopicSubscriptionsTest {
  private GatewayFixture fixture;

  @BeforeEach
  void start() throws IOException {
    fixture = new GatewayFixture();
  }

  @AfterEach
  void stop() {
    fixture.close();
  }

  @Test
  void aTopicRunsFromSubscribedToUnsubscribed() throws Exception {
    RawClient alice = fixture.connect("alice", "news.*");
    fixture.sendToTopic("news.a", 1);
    ask(alice, "subscribe", "news.a").expect("subscribed");
    fixture.sendToTopic("news.a", 2);
    assertThat(alice.data(1)).containsExactly("2");

    ask(alice, "unsubscribe", "news.a").expect("unsubscribed");
    ask(alice, "unsubscribe", "").expect("unsubscribed");
    fixture.sendToTopic("news.a", 3);
    fixture.publish("{\"everyone\":true,\"data\":4}");
    assertThat(alice.data(1)).containsExactly("4");
  }

  @Test
  void helloResumesGrantedTopicsAndNothingOfARefusedOne() throws Exception {
    String cursor = fixture.connect("alice").cursor();
    fixture.sendToTopic("secret", 1);
    fixture.sendToTopic("news", 2);
    fixture.publish("{\"everyone\":true,\"data\":3}");

    RawClient alice =
        fixture.open().hello(fixture.token("alice", "news"), cursor, "secret", "news");

    assertThat(alice.welcomed().expect("refused").path("topic").asString()).isEqualTo("secret");
    alice.expect("subscribed");
    assertThat(alice.data(2)).containsExactly("2", "3");
  }

  @Test
  void aTopicAskedForInMidReplayHasNoPast() throws Exception {
    String cursor = fixture.connect("alice").cursor();
    for (int i = 0; i < 1000; i++) {
      fixture.sendToTopic("a", '"' + "x".repeat(8000) + '"');
      fixture.sendToTopic("b", i);
    }
    String token = fixture.token("alice", "*");
    RawClient alice = ask(fixture.open().hello(token, cursor, "a"), "subscribe", "b").welcomed();

    alice.expect("subscribed");
    assertThat(alice.messages(1000)).allMatch(m -> m.path("topic").asString().equals("a"));
    alice.expect("subscribed");
    fixture.sendToTopic("b", "\"new\"");
    RawClient again = fixture.open().hello(token, alice.cursor(), "b").welcomed();
    again.expect("subscribed");
    assertThat(again.data(1)).containsExactly("\"new\"");
  }

  @Test
  void refreshChecksTopicsAgain() throws Exception {
    RawClient alice = fixture.connect("alice", "old");
    ask(alice, "subscribe", "old").expect("subscribed");

    ask(refresh(alice, fixture.token("alice", "new")), "subscribe", "new");

    assertThat(alice.expect("refused").path("topic").asString()).isEqualTo("old");
    alice.expect("subscribed");
    fixture.sendToTopic("old", 1);
    fixture.sendToTopic("new", 2);
    assertThat(alice.data(1)).containsExactly("2");
    assertThat(refresh(alice, fixture.token("bob")).expect("bye").toString())
        .contains("wrong-user");
  }

  @Test
  void aConnectionEndsWithItsLatestToken() {
    RawClient alice = fixture.connect("alice");

    refresh(alice, fixture.tokens.mint("alice", Duration.ofSeconds(2), List.of()));

    assertThat(alice.expect("bye").toString()).contains("token-expired", "new-token");
  }

  @Test
  void badNamesAndTooManyTopicsAreRefusedByName() {
    String[] topics = IntStream.range(0, 256).mapToObj(i -> "t" + i).toArray(String[]::new);
    RawClient alice = fixture.open().hello(fixture.token("alice", "*"), null, topics).welcomed();
    List.of(topics).forEach(topic -> alice.expect("subscribed"));

    ask(alice, "subscribe", "t0").expect("subscribed");
    assertThat(refusal(alice, "one-more")).contains("limits.topics");
    assertThat(refusal(alice, "x".repeat(257))).contains("limits.name");
    assertThat(refusal(alice, "a\\\"\\n<b>")).contains("letters, digits");
    assertThat(refusal(alice, "")).contains("empty");
  }

  private static String refusal(RawClient client, String topic) {
    return ask(client, "subscribe", topic).expect("refused").path("detail").asString();
  }

  private static RawClient ask(RawClient client, String type, String topic) {
    client.send("{\"type\":\"" + type + "\",\"topic\":\"" + topic + "\"}");
    return client;
  }

  private static RawClient refresh(RawClient client, String token) {
    client.send("{\"type\":\"refresh\",\"token\":\"" + token + "\"}");
    return client;
  }
}
