package io.belfry.system.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Ports;
import io.belfry.testkit.RawClient;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Reply;
import io.belfry.testkit.SseClient;
import io.belfry.testkit.TcpClient;
import io.belfry.testkit.WsClient;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A running process takes a changed file, by each of the three ways to ask. */
class ReloadTest {
  private static final String NEW_KEY = "test-new-api-key-0123456789";
  private static final String NEW_SECRET = "test-new-token-secret-0123456789abcdef";

  @TempDir Path folder;

  @Test
  void underTrafficItAddsAChannelAndSwapsTheCertificateAndABrokenFileChangesNothing()
      throws Exception {
    var certificates = new Certificates(folder);
    certificates.make("old", "rsa:2048");
    certificates.make("new", "ec -pkeyopt ec_paramgen_curve:P-256");
    certificates.make("stray", "ec -pkeyopt ec_paramgen_curve:P-256");
    certificates.install("old", "old");
    int tcpPort = Ports.free();
    try (var hook = new Receiver();
        var added = new Receiver();
        var refused = new Receiver();
        var belfry =
            new Belfry(folder, "one")
                .set("tls.certificate", certificates.certificateFile().toString())
                .set("tls.key", certificates.keyFile().toString())
                .set("gateway.tcp-port", tcpPort)
                .set("alerts.pace", "0s")
                .set("channels.hook", hook.channel())
                .start();
        var api = new Connection(certificates.connect(belfry.httpPort(), "old"));
        var publisher = new Connection(certificates.connect(belfry.httpPort(), "old"));
        RawClient ws = new WsClient(certificates.connect(belfry.gatewayPort(), "old"));
        RawClient sse = new SseClient(certificates.connect(belfry.gatewayPort(), "old"));
        RawClient tcp = new TcpClient(certificates.connect(tcpPort, "old"))) {
      List<Integer> ports = List.of(belfry.httpPort(), belfry.gatewayPort(), tcpPort);
      String token = api.post("/v1/tokens", "{\"user\":\"alice\"}").path("token").asString();
      List<RawClient> clients = List.of(ws, sse, tcp);
      clients.forEach(client -> client.hello(token, null).welcomed());
      var stop = new AtomicBoolean();
      var traffic = new FutureTask<>(() -> exchangeMessages(publisher, clients, stop));
      new Thread(traffic).start();
      crash(api, "before");
      hook.awaitAlert(down("before"));

      certificates.install("new", "new");
      belfry.set("channels.added", added.channel()).configFile();
      belfry.process().signal("HUP");
      crash(api, "during");
      belfry.process().awaitOutput("Applied: channels.added, tls.certificate");
      for (int port : ports) {
        certificates.connect(port, "new").close();
      }

      certificates.install("stray", "new");
      belfry.set("channels.refused", refused.channel()).configFile();
      assertThat(api.post("/v1/reload", "").path("detail").asString())
          .containsPattern("changed nothing: .*belfry.yaml:\\d+: tls.key: is not the key");
      hook.awaitAlert("firing member-problem gateways/one");
      certificates.install("stray", "stray");
      belfry.set("api-key", NEW_KEY).set("alerts.burst", "many").configFile();
      assertThat(api.post("/v1/reload", "").path("detail").asString())
          .containsPattern("belfry.yaml:\\d+: alerts.burst");
      for (int port : ports) {
        certificates.connect(port, "new").close();
      }

      certificates.install("new", "new");
      belfry.set("api-key", Belfry.API_KEY).set("alerts.burst", null).set("channels.refused", null);
      belfry.set("tokens.secret", NEW_SECRET).configFile();
      assertThat(api.post("/v1/reload", "").path("applied").toString())
          .isEqualTo("[\"tokens.secret\"]");
      hook.awaitAlert("resolved member-problem gateways/one");
      String renewed = api.post("/v1/tokens", "{\"user\":\"bob\"}").path("token").asString();
      try (RawClient stale = new TcpClient(certificates.connect(tcpPort, "new"));
          RawClient fresh = new TcpClient(certificates.connect(tcpPort, "new"))) {
        assertThat(stale.hello(token, null).expect("bye").toString()).contains("bad-token");
        fresh.hello(renewed, null).welcomed();
      }
      crash(api, "after");

      for (Receiver channel : List.of(hook, added)) {
        channel.awaitAlert(down("after"));
        assertThat(channel.story())
            .containsExactlyInAnyOrder(
                down("before"),
                down("during"),
                down("after"),
                "firing member-problem gateways/one",
                "resolved member-problem gateways/one");
      }
      assertThat(refused.requests()).isZero();
      stop.set(true);
      assertThat(traffic.get()).as("messages").isGreaterThan(1);
      assertThat(belfry.process().output())
          .containsOnlyOnce("leads the monitors")
          .doesNotContain("\tat ", NEW_KEY, NEW_SECRET);
    }
  }

  @Test
  void aMonitorTakesNewKeysAndJobsNamesWhatNeedsARestartAndReportsABrokenFile() throws Exception {
    try (var hook = new Receiver();
        var belfry =
            new Belfry(folder, "m")
                .roles("monitor")
                .set("alerts.pace", "0s")
                .set("channels.hook", hook.channel())
                .start()) {
      Files.writeString(belfry.configFile(), "channels:\n  mail: {type: email, hush-hush: 1");
      belfry.process().signal("HUP");
      JsonNode problem = hook.awaitAlert("firing member-problem monitors/m").json();
      assertThat(problem.toString()).contains("reload was refused").doesNotContain("hush");
      assertThat(belfry.process().output()).contains("belfry.yaml:2: this is not valid YAML");

      belfry.set("api-key", List.of(NEW_KEY, Belfry.API_KEY)).set("name", "renamed");
      belfry.set("jobs", List.of(Map.of("name", "export", "every", "1h")));
      Child reload = belfry.cli("reload");
      assertThat(reload.exitStatus()).as(reload.output()).isZero();
      assertThat(reload.stdout().lines())
          .containsExactly("Reloaded m. Applied: api-key, jobs", "Only a restart applies: name");
      assertThat(belfry.process().output()).contains("Only a restart applies: name");
      assertThat(belfry.call("POST", "/ping/-/export", NEW_KEY, "").status()).isEqualTo(200);
      hook.awaitAlert("resolved member-problem monitors/m");

      belfry.set("api-key", NEW_KEY).configFile();
      Reply last = belfry.post("/v1/reload", "");
      assertThat(last.json().path("needsRestart").toString()).isEqualTo("[\"name\"]");
      assertThat(belfry.get("/v1/status").status()).isEqualTo(401);
      assertThat(belfry.call("GET", "/v1/status", NEW_KEY, null).status()).isEqualTo(200);
    }
  }

  /** Each message must reach every client before the next is sent. Returns how many there were. */
  private static int exchangeMessages(
      Connection publisher, List<RawClient> clients, AtomicBoolean stop) throws IOException {
    int count = 0;
    for (; !stop.get(); count++) {
      JsonNode reply =
          publisher.post("/v1/messages", "{\"user\":\"alice\",\"data\":" + count + "}");
      assertThat(reply.path("accepted").asBoolean()).as("%s", reply).isTrue();
      for (RawClient client : clients) {
        assertThat(client.data(1)).containsExactly(Integer.toString(count));
      }
    }
    return count;
  }

  private static void crash(Connection api, String member) throws IOException {
    api.post(
        "/v1/farewells",
        "{\"group\":\"crawlers\",\"member\":\"%s\",\"clean\":false}".formatted(member));
  }

  private static String down(String member) {
    return "firing member-down crawlers/" + member;
  }

  /** One HTTP connection. A client library would hide its end by opening another. */
  private record Connection(Socket socket) implements AutoCloseable {
    JsonNode post(String path, String body) throws IOException {
      String request =
          "POST %s HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s"
              .formatted(path, Belfry.API_KEY, body.length(), body);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      InputStream in = socket.getInputStream();
      var head = new StringBuilder();
      while (head.indexOf("\r\n\r\n") < 0) {
        int next = in.read();
        if (next < 0) {
          throw new EOFException("The server closed the connection");
        }
        head.append((char) next);
      }
      Matcher length = Pattern.compile("content-length: (\\d+)").matcher(head);
      return JsonMapper.shared()
          .readTree(in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0));
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }
  }
}
