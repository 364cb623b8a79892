package io.belfry.client;

import io.belfry.client.ClientSession.Settings;
import io.belfry.client.internal.JdkTransport;
import io.belfry.client.internal.SerialExecutor;
import io.belfry.client.internal.Transport;
import io.belfry.client.internal.Urls;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Receives one user's messages, once and in order, across lost connections and dead gateways.
 *
 * <pre>{@code
 * BelfryClient client =
 *     BelfryClient.dispatcher("https://example.com")
 *         .tokens(() -> backend.fetchPushToken())
 *         .connect(message -> System.out.println(message.data()));
 * }</pre>
 *
 * <p>Any thread may call it. Its own threads do not keep the JVM alive: wait on {@link #closed()}.
 */
public final class BelfryClient implements AutoCloseable {
  private final SerialExecutor executor;
  private final ReceiveState received;
  private final ClientSession session;

  /** Starts to connect. */
  BelfryClient(
      Settings settings, Transport transport, SerialExecutor executor, ReceiveState received) {
    this.executor = executor;
    this.received = received;
    this.session = new ClientSession(settings, transport, executor, received);
    executor.execute(session::connect);
  }

  /** Starts a client that asks the dispatcher at {@code url} which gateway to use. */
  public static Builder dispatcher(String url) {
    return new Builder(Urls.bearerRoute(url, "/v1/assign"), false);
  }

  /** Starts a client that connects straight to a gateway, or to a load balancer before several. */
  public static Builder gateway(String url) {
    return new Builder(Urls.route(url, "/v1/ws"), true);
  }

  /** Completes with the gateway's name at the first welcome, or fails if the client stops first. */
  public CompletableFuture<String> ready() {
    return session.ready.copy();
  }

  /** Completes after {@link #close()}, or fails with the reason why the client had to give up. */
  public CompletableFuture<@Nullable Void> closed() {
    return session.closed.copy();
  }

  /** Tells whether a gateway has welcomed the client and, as far as it knows, is still there. */
  public boolean isConnected() {
    return session.isWelcomed() && !received.isClosed();
  }

  /** Returns the place after the last message handled, for {@link Builder#cursor}. */
  public @Nullable String cursor() {
    return received.cursor();
  }

  /** Adds a topic, whether or not the client is connected just now. */
  public void subscribe(String topic) {
    executor.execute(() -> session.subscribe(topic));
  }

  /** Removes a topic, whether or not the client is connected just now. */
  public void unsubscribe(String topic) {
    executor.execute(() -> session.unsubscribe(topic));
  }

  /** Disconnects for good. A call of the listener that has begun may still finish. */
  @Override
  public void close() {
    received.close();
    executor.execute(() -> session.stop(null));
  }

  /** A client's options. Only a token, or a source of tokens, is required. */
  public static final class Builder {
    private static final ThreadFactory OWN_THREADS = SerialExecutor.daemonThreads("belfry-client");

    private final URI address;
    private final boolean direct;
    private final List<String> topics = new ArrayList<>();
    private @Nullable TokenSource tokens;
    private @Nullable String cursor;
    private @Nullable HttpClient http;
    private @Nullable ScheduledExecutorService scheduler;
    private Duration connectTimeout = Duration.ofSeconds(10);
    private Duration silenceTimeout = Duration.ofSeconds(60);

    private Builder(URI address, boolean direct) {
      this.address = address;
      this.direct = direct;
    }

    /** Uses one token. The client stops when it expires. */
    public Builder token(String token) {
      tokens = TokenSource.fixed(token);
      return this;
    }

    /** Calls {@code source} at the start, before a token expires and after one is refused. */
    public Builder tokens(Callable<String> source) {
      tokens = TokenSource.from(source);
      return this;
    }

    /** Subscribes to topics from the start. */
    public Builder topics(String... names) {
      topics.addAll(List.of(names));
      return this;
    }

    /** Resumes where an earlier client stopped. Without it, the client starts at now. */
    public Builder cursor(@Nullable String saved) {
      cursor = saved;
      return this;
    }

    /** Uses your HTTP client, say for a proxy or private CA. By default all clients share one. */
    public Builder httpClient(HttpClient client) {
      http = client;
      return this;
    }

    /**
     * Runs the client and its listener on a scheduler that thousands may share, in place of a
     * thread of its own. Close the clients before you shut it down.
     */
    public Builder scheduler(ScheduledExecutorService shared) {
      scheduler = shared;
      return this;
    }

    /** Sets how long the dispatcher, and then the gateway, may take to answer. Default: 10 s. */
    public Builder connectTimeout(Duration timeout) {
      connectTimeout = positive(timeout);
      return this;
    }

    /** Sets when a silent connection counts as dead. Default: 60 s, over two gateway pings. */
    public Builder silenceTimeout(Duration timeout) {
      silenceTimeout = positive(timeout);
      return this;
    }

    /** Returns at once, and connects in the background. */
    public BelfryClient connect(Listener listener) {
      if (tokens == null) {
        throw new IllegalStateException("call token(...) or tokens(...) before connect(...)");
      }
      ScheduledExecutorService threads =
          Objects.requireNonNullElseGet(
              scheduler, () -> Executors.newSingleThreadScheduledExecutor(OWN_THREADS));
      BelfryClient client =
          new BelfryClient(
              new Settings(address, direct, tokens, connectTimeout, silenceTimeout),
              new JdkTransport(http),
              new SerialExecutor(threads),
              new ReceiveState(listener, topics, cursor));
      if (scheduler == null) {
        client.session.closed.whenComplete((none, failure) -> threads.shutdown());
      }
      return client;
    }

    private static Duration positive(Duration timeout) {
      if (timeout.isNegative() || timeout.isZero()) {
        throw new IllegalArgumentException("a time-out must be positive, not " + timeout);
      }
      return timeout;
    }
  }
}
