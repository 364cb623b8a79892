package io.belfry.push.gateway.transport;

import static io.belfry.testkit.Child.PATIENCE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.push.gateway.GatewayFixture;
import io.belfry.push.gateway.GatewayFixture.Limits;
import io.belfry.push.gateway.GatewayFixture.Transport;
import io.belfry.push.json.Mutations;
import io.belfry.testkit.RawClient;
import io.belfry.testkit.Relay;
import io.belfry.testkit.SseClient;
import io.belfry.testkit.WsClient;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** How connections begin and end: bad input, time-outs and limits. */
class ConnectionTest {
  private GatewayFixture fixture;

  @BeforeEach
  void start() throws IOException {
    fixture = new GatewayFixture();
  }

  @AfterEach
  void stop() {
    fixture.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"WEB_SOCKET", "TCP"})
  void aBadFrameClosesOnlyItsOwnConnectionAndSaysWhy(Transport transport) throws Exception {
    RawClient bystander = fixture.connect("alice");
    for (String frame :
        List.of("{", "[]", "{}", "{\"type\":\"subscribe\"}", "{\"type\":\"hello\"}")) {
      RawClient client = fixture.open(transport).hello(fixture.token("alice"), null).welcomed();
      client.send(frame);
      assertBye(client, "bad-frame");
    }
    RawClient early = fixture.open(transport);
    early.send("{\"type\":\"pong\"}");
    assertBye(early, "hello must be the first");
    assertBye(fixture.open(transport).hello("x".repeat(17_000), null), "limits.client-frame");
    assertBye(fixture.open(transport).hello("", null), "bad-token");

    fixture.send("alice", 1);
    assertThat(bystander.data(1)).containsExactly("1");
  }

  @Test
  void webSocketFramesMayComeInPiecesButMustBeText() {
    byte[] hello = hello().getBytes(UTF_8);
    WsClient client = (WsClient) fixture.open();
    client.sendFrame(0x01, Arrays.copyOf(hello, 9));
    client.sendFrame(0x89, "ping".getBytes(UTF_8));
    client.sendFrame(0x80, Arrays.copyOfRange(hello, 9, hello.length));
    client.welcomed();
    client.sendFrame(0x82, hello);
    assertBye(client, "not binary");

    WsClient endless = (WsClient) fixture.open();
    endless.sendFrame(0x01, new byte[10_000]);
    endless.sendFrame(0x00, new byte[10_000]);
    assertBye(endless, "limits.client-frame");

    RawClient unmasked = fixture.open();
    unmasked.write(new byte[] {(byte) 0x81, 2, '{', '}'});
    assertBye(unmasked, "not a valid WebSocket frame");
  }

  @Test
  void linesMayHaveAByteOrderMarkCrlfAndBlanksBetween() {
    RawClient client = fixture.open(Transport.TCP);
    client.write(("\r\n\uFEFF" + hello() + "\r\n").getBytes(UTF_8));
    assertThat(client.expect("welcome").path("gateway").asString()).isEqualTo("gw-1");
  }

  @Test
  void anEventStreamIsOpenToAnyOriginAndUnbuffered() {
    SseClient good = (SseClient) fixture.open(Transport.SSE).hello(fixture.token("alice"), null);
    SseClient bad = (SseClient) fixture.open(Transport.SSE).hello("a.b.c", null);

    assertThat(good.head())
        .contains("text/event-stream", "Access-Control-Allow-Origin: *", "X-Accel-Buffering: no");
    assertThat(bad.head()).contains("401", "problem+json", "Access-Control-Allow-Origin: *");
  }

  @Test
  void answersProbesPreflightsAndWrongRequests() throws IOException {
    fixture.connect("alice");
    String probe = "GET /v1/probe HTTP/1.1\r\n";
    assertThat(exchange(probe + "\r\n" + probe + "Connection: close\r\n\r\n").split("HTTP/1.1 200"))
        .filteredOn(reply -> !reply.isEmpty())
        .hasSize(2)
        .allMatch(reply -> reply.contains("\"ready\":true,\"connections\":1,\"welcomed\":1"));
    assertThat(exchange("OPTIONS /v1/events HTTP/1.1\r\n\r\n")).contains("204", "Last-Event-ID");
    assertThat(exchange("POST /v1/messages HTTP/1.1\r\n\r\n")).contains("404", "http.port");
    assertThat(exchange("GET /v1/ws HTTP/1.1\r\n\r\n")).contains("400", "Upgrade");
    assertThat(exchange("GET /v1/events?token=%z HTTP/1.1\r\n\r\n")).contains("400");
    assertThat(exchange("GET /" + "x".repeat(17_000) + " HTTP/1.1\r\n\r\n"))
        .contains("limits.client-frame");
  }

  @Test
  void damagedHandshakesAndFramesLeaveTheGatewayServing() throws Exception {
    RawClient bystander = fixture.connect("bob");
    byte[] request =
        "GET /v1/events?token=a.b.c&topics=a,b HTTP/1.1\r\nA: b\r\n\r\n".getBytes(UTF_8);
    byte[] frame = "\u0081\u008f\0\0\0\0{\"type\":\"pong\"}".getBytes(ISO_8859_1);
    Random random = new Random(7);
    for (int i = 0; i < 300; i++) {
      try (Socket socket = RawClient.socket(fixture.port);
          RawClient client = fixture.connect("u" + i)) {
        socket.getOutputStream().write(Mutations.of(request, random));
        client.write(Mutations.of(frame, random));
      }
    }

    fixture.send("bob", 1);
    assertThat(bystander.data(1)).containsExactly("1");
    await().atMost(PATIENCE).until(() -> fixture.gateway.connections() == 1);
  }

  @Test
  void aClientThatNeverSaysHelloIsDropped() throws IOException {
    restart(GatewayFixture.limits().hello(Duration.ofMillis(500)));

    assertBye(fixture.open(Transport.TCP), "limits.hello");
    assertThat(exchange("GET /v1/ws HT")).isEmpty();
  }

  @Test
  void aPathThatStopsForwardingIsNoticed() throws IOException {
    restart(GatewayFixture.limits().silence(Duration.ofSeconds(2)));
    try (Relay relay = new Relay(fixture.port);
        RawClient alice = new WsClient(relay.port())) {
      alice.hello(fixture.token("alice"), null).welcomed();
      RawClient stream = fixture.open(Transport.SSE).hello(fixture.token("bob"), null).welcomed();
      relay.freeze();

      await().atMost(PATIENCE).until(() -> !fixture.gateway.users().contains("alice"));
      for (int i = 0; i < 4; i++) {
        stream.expect("ping"); // An event stream has no pongs, and is kept all the same.
      }
      assertThat(fixture.meters.counter("belfry.gateway.byes", "reason", "silent").count()).isOne();
    }
  }

  @Test
  void connectionsBeyondALimitAreRefusedByItsName() throws IOException {
    restart(GatewayFixture.limits().connections(101));
    for (int i = 0; i < 100; i++) {
      fixture.connect("alice");
    }

    assertBye(
        fixture.open().hello(fixture.token("alice"), null), "limits.connections-per-user (100)");
    fixture.connect("bob");
    assertBye(
        fixture.open(Transport.SSE).hello(fixture.token("cy"), null), "limits.connections (101)");
  }

  @Test
  void aClientThatStopsReadingIsClosedAndResumesWithNothingLost() throws Exception {
    RawClient slow = fixture.connect("alice");
    RawClient quick = fixture.connect("alice");
    String padding = "x".repeat(100_000);
    int count = 120;
    for (int i = 0; i < count; i++) {
      fixture.send("alice", "[" + i + ",\"" + padding + "\"]");
      assertThat(quick.messages(1)).hasSize(1);
    }
    await().atMost(PATIENCE).until(() -> fixture.gateway.connections() == 1);

    var frames = slow.rest();
    assertThat(frames.get(frames.size() - 1).toString()).contains("too-slow", "limits.queued");
    int seen = frames.stream().mapToInt(frame -> frame.path("messages").size()).sum();
    RawClient again = fixture.resume("alice", slow.cursor());
    // The replay is many times the limit, and waits for as long as the client does.
    await()
        .during(Duration.ofMillis(600))
        .atMost(PATIENCE)
        .until(() -> fixture.gateway.connections() == 2);
    int next = seen;
    for (var message : again.messages(count - seen)) {
      assertThat(message.path("data").path(0).asInt()).isEqualTo(next++);
    }
  }

  private void restart(Limits limits) throws IOException {
    fixture.close();
    fixture = new GatewayFixture(limits, Duration.ofMinutes(1));
  }

  private String hello() {
    return "{\"type\":\"hello\",\"token\":\"" + fixture.token("alice") + "\"}";
  }

  private String exchange(String request) throws IOException {
    try (Socket socket = RawClient.socket(fixture.port)) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private static void assertBye(RawClient client, String cause) {
    assertThat(client.expect("bye").toString()).contains(cause);
    assertThat(client.rest()).isEmpty();
  }
}
