package io.belfry.server.http;

import static io.netty.handler.codec.http.HttpMethod.POST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.push.support.EventLoops;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipeliningTest {
  private static final int BODY = 1024;
  private static final String KEY = "Authorization: Bearer " + Belfry.API_KEY + "\r\n";

  private final List<String> taken = new CopyOnWriteArrayList<>();
  private final CompletableFuture<String> slowAnswer = new CompletableFuture<>();
  private final EventLoops loops = EventLoops.start(1);
  private HttpListener listener;
  private Socket socket;
  private BufferedReader replies;

  @BeforeEach
  void listen(@TempDir Path folder) throws IOException {
    var caller = new Belfry(folder, "http");
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), caller.httpPort());
    var limits = new HttpLimits(BODY, 1 << 20, Child.PATIENCE, 10);
    listener =
        new HttpListener(
            loops,
            new HttpSettings(
                address,
                null,
                new Credentials(Map.of(KeyKind.API, List.of(Belfry.API_KEY))),
                limits));
    Api api = listener.api();
    api.route(
        POST,
        "/take",
        Access.PUBLISHER,
        call -> {
          if (!take(call.body())) {
            throw new ApiError(400, "That is bad.");
          }
          call.accepted();
        });
    api.route(
        POST,
        "/slow",
        Access.ANYONE,
        call -> {
          taken.add("slow");
          call.after(slowAnswer, answer -> call.reply(200, answer));
        });
    listener.bind();
    socket = new Socket(InetAddress.getLoopbackAddress(), caller.httpPort());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) Child.PATIENCE.toMillis());
    replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
  }

  @AfterEach
  void stop() throws IOException {
    socket.close();
    listener.close();
    loops.close();
  }

  @Test
  void aQueryDoesNotChangeTheReply() throws IOException {
    String plain = exchange(post("/take", KEY, "a"));
    assertThat(exchange(post("/take?long", KEY, "b"))).isEqualTo(plain).startsWith("HTTP/1.1 202");
    exchange(post("/take", KEY, "c"));

    assertThat(taken).containsExactly("a", "b", "c");
  }

  @Test
  void whatTheRouteRefusesIsNotTaken() throws IOException {
    assertThat(exchange(post("/take", "", "a"))).contains("401");
    assertThat(exchange(post("/take", "Authorization: Bearer wrong\r\n", "a"))).contains("401");
    assertThat(exchange(post("/take", KEY, "x".repeat(BODY + 1)))).contains("limits.request-body");
    assertThat(exchange(post("/take", KEY, "bad"))).contains("That is bad.");
    assertThat(exchange(post("/take", KEY, "a").replace("POST", "PUT"))).contains("405");

    assertThat(taken).isEmpty();
  }

  @Test
  void aRequestBehindASlowOneIsAnsweredAfterIt() throws IOException {
    send(post("/slow", "", "") + post("/take", KEY, "a"));
    await().atMost(Child.PATIENCE).until(() -> taken.contains("slow"));
    slowAnswer.complete("done");

    assertThat(reply()).contains("done");
    assertThat(reply()).contains("202");
  }

  @Test
  void aContinueIsNotMistakenForTheReply() throws IOException {
    String slow = post("/slow", "Expect: 100-continue\r\n", "x");
    assertThat(exchange(slow.substring(0, slow.length() - 1))).contains("100");
    send("x" + post("/take", KEY, "a"));
    await().atMost(Child.PATIENCE).until(() -> taken.contains("slow"));
    slowAnswer.complete("done");

    assertThat(reply()).contains("done");
    assertThat(reply()).contains("202");
  }

  @Test
  void aCallerThatAsksForTheConnectionToCloseGetsThat() throws IOException {
    assertThat(exchange(post("/take", KEY + "Connection: close\r\n", "a"))).contains("202");
    assertThat(replies.read()).isEqualTo(-1);
  }

  @Test
  void nothingIsTakenAfterARequestThatAsksToClose() throws IOException {
    send(post("/take", KEY + "Connection: TE, close\r\n", "a") + post("/take", KEY, "b"));

    assertThat(reply()).contains("202", "connection: close");
    assertThat(replies.read()).isEqualTo(-1);
    assertThat(taken).containsExactly("a");
  }

  @Test
  void pipelinedRequestsCutAnywhereAreEachTakenOnceAndAnsweredInOrder() throws IOException {
    var random = new Random(6);
    List<String> good = new ArrayList<>();
    for (int round = 0; round < 200; round++) {
      var requests = new StringBuilder();
      List<String> statuses = new ArrayList<>();
      for (int i = random.nextInt(5); i >= 0; i--) {
        boolean bad = random.nextInt(4) == 0;
        String body = bad ? "bad" : round + "." + i;
        requests.append(post("/take", KEY, body));
        statuses.add(bad ? "HTTP/1.1 400" : "HTTP/1.1 202");
        good.addAll(bad ? List.of() : List.of(body));
      }
      int cut = random.nextInt(requests.length());
      send(requests.substring(0, cut));
      send(requests.substring(cut));
      for (String status : statuses) {
        assertThat(reply()).startsWith(status);
      }
    }

    assertThat(taken).isEqualTo(good);
  }

  private boolean take(byte[] body) {
    String text = new String(body, UTF_8);
    return !text.equals("bad") && taken.add(text);
  }

  private static String post(String path, String headers, String body) {
    return "POST %s HTTP/1.1\r\nHost: x\r\n%sContent-Length: %s\r\n\r\n%s"
        .formatted(path, headers, body.length(), body);
  }

  private void send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
  }

  private String exchange(String request) throws IOException {
    send(request);
    return reply();
  }

  /** Each body is one line. */
  private String reply() throws IOException {
    var reply = new StringBuilder();
    for (String line = replies.readLine(); !line.isEmpty(); line = replies.readLine()) {
      reply.append(line).append('\n');
    }
    return reply.indexOf("content-length") < 0 ? reply.toString() : reply + replies.readLine();
  }
}
