package io.belfry.server.http;

import static io.netty.handler.codec.http.HttpMethod.GET;
import static io.netty.handler.codec.http.HttpMethod.POST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.push.support.EventLoops;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Reply;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpListenerTest {
  private static final int BODY = 100_000;
  private static final int CONNECTIONS = 40;

  private final List<Socket> sockets = new ArrayList<>();
  private Belfry caller;
  private final EventLoops loops = EventLoops.start(1);
  private HttpListener listener;

  @BeforeEach
  void configure(@TempDir Path folder) {
    caller = new Belfry(folder, "http");
  }

  private void listen(Duration requestTime) throws IOException {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), caller.httpPort());
    var limits = new HttpLimits(BODY, 2L * BODY, requestTime, CONNECTIONS);
    listener =
        new HttpListener(
            loops,
            new HttpSettings(
                address,
                null,
                new Credentials(
                    Map.of(KeyKind.API, List.of(Belfry.API_KEY), KeyKind.READ, List.of("reader"))),
                limits));
    Api api = listener.api();
    api.route(POST, "/size", Access.PUBLISHER, call -> call.reply(200, call.body().length));
    api.route(
        POST,
        "/open",
        Access.ANYONE,
        call -> call.reply(200, Map.of("a", call.json().nonEmptyText("a").orElseThrow())));
    api.blocking(
        GET, "/names/:name", Access.OPERATOR, call -> Map.of("name", call.pathParam("name")));
    api.blocking(
        GET, "/runs", Access.READER, call -> Map.of("runs", List.of(Map.of("output", "private"))));
    listener.bind();
  }

  @AfterEach
  void stop() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    listener.close();
    loops.close();
  }

  private Socket send(String text) throws IOException {
    var socket = new Socket(InetAddress.getLoopbackAddress(), caller.httpPort());
    sockets.add(socket);
    socket.setSoTimeout((int) Child.PATIENCE.toMillis());
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return socket;
  }

  private Socket begin(String header, String body) throws IOException {
    return send(
        "POST /size HTTP/1.1\r\nHost: x\r\nAuthorization: bearer %s\r\n%s\r\n\r\n%s"
            .formatted(Belfry.API_KEY, header, body));
  }

  private static String statusLine(Socket socket) throws IOException {
    return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
  }

  private static String untilClosed(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), UTF_8);
  }

  @Test
  void theReadKeyGetsNoOutputAtAnyDepth() throws IOException {
    listen(Child.PATIENCE);

    assertThat(caller.get("/runs").body()).contains("private");
    assertThat(caller.call("GET", "/runs", "reader", null).body()).isEqualTo("{\"runs\":[{}]}\n");
  }

  @Test
  void aBodyPastTheLimitIsRefusedByNameBeforeItIsSent() throws IOException {
    listen(Child.PATIENCE);
    assertThat(caller.post("/size", "x".repeat(BODY)).json().asInt()).isEqualTo(BODY);
    Reply refused = caller.post("/size", "x".repeat(BODY + 1));
    assertThat(refused.header("content-type")).isEqualTo("application/problem+json");
    assertThat(refused.json().path("detail").asString()).contains("limits.request-body");
    assertThat(statusLine(begin("Content-Length: 9999999999", ""))).contains("413");
    String chunk = Integer.toHexString(BODY + 1) + "\r\n" + "x".repeat(BODY + 1);
    assertThat(statusLine(begin("Transfer-Encoding: chunked", chunk))).contains("413");
    assertThat(caller.call("POST", "/open", null, " ".repeat(20_000)).status()).isEqualTo(413);
  }

  @Test
  void aBodyThatStallsOrNeverStartsTimesOutWhileOthersAreServed() throws IOException {
    listen(Duration.ofMillis(500));
    Socket stalled = begin("Content-Length: 100", "x");
    Socket unstarted = begin("Content-Length: 100", "");
    assertThat(caller.post("/size", "").status()).isEqualTo(200);
    assertThat(statusLine(stalled)).contains("408");
    assertThat(statusLine(unstarted)).contains("408");
  }

  @Test
  void unfinishedBodiesAreBoundedAndGiveTheirRoomBack() throws IOException {
    listen(Child.PATIENCE);
    List<Socket> hogs = new ArrayList<>();
    hogs.add(begin("Content-Length: " + BODY, "x".repeat(BODY - 1)));
    hogs.add(begin("Content-Length: " + BODY, "x".repeat(BODY - 1)));
    await()
        .atMost(Child.PATIENCE)
        .until(() -> caller.post("/size", "x".repeat(BODY)).status() == 503);
    for (Socket hog : hogs) {
      hog.close();
    }
    await()
        .atMost(Child.PATIENCE)
        .until(() -> caller.post("/size", "x".repeat(BODY)).status() == 200);
    for (int i = 0; i < 10; i++) {
      assertThat(caller.post("/size", "x".repeat(BODY)).status()).isEqualTo(200);
    }
  }

  @Test
  void connectionsThatOnlySitThereMakeRoomForOthers() throws IOException {
    listen(Child.PATIENCE);
    // The reply shows that its bytes were read. Closing it with some unread would give a reset.
    Socket oldest = send("GET /nowhere HTTP/1.1\r\nHost: x\r\n\r\nGET /na");
    assertThat(statusLine(oldest)).contains("404");
    for (int i = 0; i < 2 * CONNECTIONS; i++) {
      send("GET /na");
    }
    assertThat(caller.post("/size", "x").status()).isEqualTo(200);
    assertThat(oldest.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void theCredentialIsCheckedBeforeTheBodyIsAskedFor() throws IOException {
    listen(Child.PATIENCE);
    String head = "POST /size HTTP/1.1\r\nContent-Length: 9999999\r\nExpect: 100-continue\r\n\r\n";
    assertThat(statusLine(send(head))).contains("401");
  }

  @Test
  void http10IsClosedUnlessItAsksOtherwiseAndHeadGetsNoBody() throws IOException {
    listen(Child.PATIENCE);
    Socket socket =
        send("HEAD /no HTTP/1.0\r\nConnection: keep-alive\r\n\r\nGET /size HTTP/1.0\r\n\r\n");
    assertThat(untilClosed(socket))
        .startsWith("HTTP/1.0 404")
        .contains("connection: keep-alive", "\r\n\r\nHTTP/1.0 405")
        .endsWith("another method.\"}\n");
  }

  @Test
  void malformedHttpIsAnsweredAndClosed() throws IOException {
    listen(Child.PATIENCE);
    assertThat(untilClosed(send("rubbish\r\n\r\n"))).contains(" 400 ");
    assertThat(statusLine(send("GET /" + "a".repeat(5_000)))).contains(" 414 ");
    assertThat(statusLine(begin("X: " + "a".repeat(21_000), ""))).contains(" 431 ");
    assertThat(untilClosed(begin("Transfer-Encoding: chunked", "zz\r\n"))).isEmpty();
  }

  @Test
  void blockingCallsAreBounded() throws IOException {
    listen(Child.PATIENCE);
    var unblocked = new CompletableFuture<String>();
    try {
      for (int i = 0; i < 256; i++) {
        listener.api().onWorker(unblocked::get);
      }
      Reply refused = caller.get("/names/a");
      assertThat(refused.status()).isEqualTo(503);
      assertThat(refused.header("retry-after")).isEqualTo("1");
    } finally {
      unblocked.complete("done");
    }
    await().atMost(Child.PATIENCE).until(() -> caller.get("/names/a").status() == 200);
  }

  @Test
  void anEndpointsFaultIsA500ThatHidesItsCause() throws IOException {
    listen(Child.PATIENCE);
    Reply failed = caller.post("/open", "{}");
    assertThat(failed.status()).isEqualTo(500);
    assertThat(failed.json().path("detail").asString())
        .isEqualTo("Belfry failed; its log has the cause.");
  }

  @Test
  void curlsExpectationOfAContinueIsMet() throws IOException {
    listen(Child.PATIENCE);
    assertThat(statusLine(begin("Content-Length: 2000\r\nExpect: 100-continue", "")))
        .contains("100");
  }

  @Test
  void wrongRequestsGetProblemsAndNamesStayWhole() throws IOException {
    listen(Child.PATIENCE);
    assertThat(caller.get("/names/a%2Fb%20%E7%88%AC+?name=x").json().path("name").asString())
        .isEqualTo("a/b 爬+");
    assertThat(caller.get("/nowhere").json().path("status").asInt()).isEqualTo(404);
    assertThat(caller.get("/size").json().path("status").asInt()).isEqualTo(405);
    assertThat(statusLine(send("GET /names/%zz HTTP/1.1\r\nHost: x\r\n\r\n"))).contains("400");
    assertThat(caller.post("/open", "{").status()).isEqualTo(400);
    assertThat(caller.post("/open", "\uFEFF{\"a\":1}\r\n").json().path("a").asInt()).isEqualTo(1);
  }
}
