package io.belfry.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.testkit.Child;
import io.belfry.testkit.RawClient;
import io.belfry.testkit.WsClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * One user who must get the numbers 1, 2, 3 and so on. It fails over as Belfry's clients do, but on
 * blocking sockets: thousands of the JDK's WebSockets in one process cost more than the servers
 * under test. Only its own thread writes its fields.
 */
@SuppressWarnings("NonAtomicVolatileUpdate")
final class CheckingClient implements Runnable {
  /** Its gateway must ping more often than this. */
  private static final Duration SILENCE = Duration.ofSeconds(10);

  private static final Duration LONGEST_BACKOFF = Duration.ofMillis(100);
  private static final JsonMapper JSON = JsonMapper.shared();

  final String user;
  volatile int latest;
  volatile int attempts;
  volatile int welcomes;
  volatile String gateway = "";

  private final String token;
  private final URI assign;
  private final Consumer<String> faults;
  private final Set<String> excluded = new HashSet<>();
  private @Nullable String cursor;
  private volatile @Nullable RawClient connection;
  private volatile boolean stopped;

  CheckingClient(String user, String token, URI dispatcher, Consumer<String> faults) {
    this.user = user;
    this.token = token;
    this.assign = dispatcher.resolve("/v1/assign");
    this.faults = faults;
  }

  @Override
  public void run() {
    while (!stopped) {
      attempts++;
      try {
        listen(askDispatcher());
      } catch (IOException | UncheckedIOException lost) {
        // The next attempt resumes from the cursor.
      }
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(LONGEST_BACKOFF.toNanos()));
    }
  }

  /** Any thread may call this. */
  void stop() {
    stopped = true;
    RawClient open = connection;
    if (open != null) {
      open.close();
    }
  }

  private JsonNode askDispatcher() throws IOException {
    var request = (HttpURLConnection) assign.toURL().openConnection(Proxy.NO_PROXY);
    request.setReadTimeout((int) Child.PATIENCE.toMillis());
    request.setRequestProperty("Authorization", "Bearer " + token);
    request.setDoOutput(true);
    request.getOutputStream().write(JSON.writeValueAsBytes(Map.of("exclude", excluded)));
    try (InputStream reply = request.getInputStream()) {
      return JSON.readTree(new String(reply.readAllBytes(), UTF_8));
    }
  }

  private void listen(JsonNode offer) throws IOException {
    String name = offer.path("gateway").asString();
    // Until it welcomes this user.
    excluded.add(name);
    try (Socket socket = RawClient.socket(URI.create(offer.path("ws").asString()).getPort())) {
      RawClient client = new WsClient(socket).hello(token, cursor);
      connection = client;
      for (String text = client.nextText(); text != null && !stopped; text = client.nextText()) {
        JsonNode frame = JSON.readTree(text);
        cursor = frame.path("cursor").asString(cursor);
        switch (frame.path("type").asString()) {
          case "welcome" -> {
            socket.setSoTimeout((int) SILENCE.toMillis());
            excluded.clear();
            gateway = name;
            welcomes++;
          }
          case "messages" -> frame.path("messages").forEach(one -> count(one.path("data").asInt()));
          case "ping" -> client.send("{\"type\":\"pong\"}");
          case "gap" ->
              faults.accept("user %s got a gap after %d on %s".formatted(user, latest, name));
          default -> {}
        }
      }
    }
  }

  private void count(int number) {
    if (number != latest + 1) {
      faults.accept("user %s got %d after %d on %s".formatted(user, number, latest, gateway));
    }
    latest = number;
  }
}
