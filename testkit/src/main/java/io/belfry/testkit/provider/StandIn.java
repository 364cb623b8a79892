package io.belfry.testkit.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Plays one {@link Provider}, unless a test has scripted another answer. */
public final class StandIn implements AutoCloseable {
  /** An HTTP response. */
  public record Answer(int status, String body, Map<String, String> headers) {
    public Answer(int status, String body) {
      this(status, body, Map.of());
    }
  }

  /**
   * A request that the provider took, the words that a person would have read, and whom it
   * notified.
   */
  public record Taken(Request request, String text, List<String> mentioned) {}

  private final Provider provider;
  private final HttpServer server;
  private final List<Taken> taken = new CopyOnWriteArrayList<>();
  private volatile Function<Request, Optional<Answer>> script = request -> Optional.empty();

  public StandIn(Provider provider) {
    this.provider = provider;
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + provider.path());
  }

  /** The channel's configuration, for {@code belfry.set("channels.name", ...)}. */
  public Map<String, Object> channel() {
    return provider.configuration(url().toString());
  }

  /** Where the script gives no answer, the provider's own rules do. */
  public void script(Function<Request, Optional<Answer>> script) {
    this.script = script;
  }

  public void answerWith(int status, String body) {
    script(request -> Optional.of(new Answer(status, body)));
  }

  public void behave() {
    script(request -> Optional.empty());
  }

  public List<Taken> taken() {
    return List.copyOf(taken);
  }

  public List<String> texts() {
    return taken.stream().map(Taken::text).toList();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (!exchange.getRequestMethod().equals("POST")) {
        exchange.sendResponseHeaders(405, -1);
        return;
      }
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      var request = new Request(exchange.getRequestURI(), exchange.getRequestHeaders(), body);
      Answer answer = script.apply(request).orElseGet(() -> judge(request));
      answer.headers().forEach(exchange.getResponseHeaders()::set);
      exchange.sendResponseHeaders(answer.status(), 0);
      exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
    }
  }

  private Answer judge(Request request) {
    try {
      String text = provider.read(request);
      taken.add(new Taken(request, text, MentionRules.of(provider, request, text)));
      return provider.success();
    } catch (Rules.Refusal refusal) {
      return refusal.answer();
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
