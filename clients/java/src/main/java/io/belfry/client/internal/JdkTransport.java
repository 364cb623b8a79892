package io.belfry.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The transport on the JDK's HTTP client. */
public final class JdkTransport implements Transport {
  /** Holds the default client, so that its threads start only if it is used. */
  private static final class Shared {
    static final HttpClient CLIENT = HttpClient.newHttpClient();
  }

  private final HttpClient http;

  /** Uses {@code http}, or without it one client that all transports share. */
  public JdkTransport(@Nullable HttpClient http) {
    this.http = Objects.requireNonNullElseGet(http, () -> Shared.CLIENT);
  }

  @Override
  public CompletableFuture<Response> post(
      URI address, String credential, String json, Duration timeout) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .timeout(timeout)
            .header("Authorization", "Bearer " + credential)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json, UTF_8));
    var text = HttpResponse.BodyHandlers.ofString(UTF_8);
    return Urls.forJdk(address)
        .thenCompose(usable -> http.sendAsync(request.uri(usable).build(), text))
        .thenApply(answer -> new Response(answer.statusCode(), answer.body(), retryAfter(answer)))
        // The request's own time-out covers only the headers, and a body can hang too.
        .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  private static Duration retryAfter(HttpResponse<?> response) {
    String seconds = response.headers().firstValue("Retry-After").orElse("");
    return Duration.ofSeconds(seconds.matches("\\d{1,3}") ? Long.parseLong(seconds) : 0);
  }

  @Override
  public Socket open(
      URI address,
      Duration timeout,
      Executor executor,
      Consumer<String> onFrame,
      Consumer<String> onEnd) {
    JdkSocket socket = new JdkSocket(executor, onFrame, onEnd);
    WebSocket.Builder builder = http.newWebSocketBuilder().connectTimeout(timeout);
    Urls.basicAuthorization(address).ifPresent(value -> builder.header("Authorization", value));
    Urls.forJdk(address)
        .thenApply(usable -> URI.create(usable.toString().replaceFirst("^http", "ws")))
        .thenCompose(usable -> builder.buildAsync(usable, socket))
        .whenComplete(
            (opened, failure) -> {
              if (failure == null) {
                socket.opened.complete(opened);
              } else if (failure.getCause() instanceof WebSocketHandshakeException refused) {
                int status = refused.getResponse().statusCode();
                socket.end("HTTP " + status + " in place of a WebSocket");
              } else {
                socket.end(Transport.describe(failure));
              }
            });
    return socket;
  }

  /** The HTTP client's threads call the listener's methods, one at a time. */
  private static final class JdkSocket implements Socket, WebSocket.Listener {
    /** Characters that may wait for a slow application. Beyond it the client drops and resumes. */
    private static final int BACKLOG_LIMIT = 4 << 20;

    private final Executor executor;
    private final Consumer<String> onFrame;
    private final Consumer<String> onEnd;
    private final AtomicInteger backlog = new AtomicInteger();
    private final CompletableFuture<WebSocket> opened = new CompletableFuture<>();

    /** The JDK takes one send at a time, so each waits for the one before. */
    private CompletableFuture<WebSocket> lastSend = opened;

    private StringBuilder partial = new StringBuilder(0);
    private volatile long lastReadNanos = System.nanoTime();

    JdkSocket(Executor executor, Consumer<String> onFrame, Consumer<String> onEnd) {
      this.executor = executor;
      this.onFrame = onFrame;
      this.onEnd = onEnd;
    }

    @Override
    public void send(String frame) {
      lastSend = lastSend.thenCompose(socket -> socket.sendText(frame, true));
    }

    @Override
    public Duration idleTime() {
      return Duration.ofNanos(System.nanoTime() - lastReadNanos);
    }

    @Override
    public void abort() {
      opened.thenAccept(WebSocket::abort);
    }

    @Override
    public void onOpen(WebSocket socket) {
      // Reading never pauses: the JDK can miss the end of a stream that comes while it is paused.
      socket.request(Long.MAX_VALUE);
    }

    @Override
    public @Nullable CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
      lastReadNanos = System.nanoTime();
      partial.append(part);
      if (backlog.get() > BACKLOG_LIMIT) {
        socket.abort();
        end("the listener fell behind");
      } else if (last) {
        String frame = partial.toString();
        partial = new StringBuilder(0);
        backlog.addAndGet(frame.length());
        executor.execute(() -> deliver(frame));
      }
      return null;
    }

    private void deliver(String frame) {
      backlog.addAndGet(-frame.length());
      onFrame.accept(frame);
    }

    private void end(String why) {
      executor.execute(() -> onEnd.accept(why));
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
      end("the connection closed");
      return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable error) {
      end(Transport.describe(error));
    }
  }
}
