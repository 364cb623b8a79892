package io.belfry.server.http;

import static java.util.Objects.requireNonNull;

import io.belfry.push.token.Bearer;
import io.belfry.server.config.NodeConfig;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpRequest;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The table of HTTP routes, each behind its credential. It is filled before the listener opens and
 * only read afterwards.
 */
public final class Api implements Handler<HttpServerRequest> {
  /** Blocking calls that may wait for a worker thread; more get a 503. */
  private static final int WAITING_CALLS = 256;

  /** An endpoint that may block. Its result is the JSON of a 200. */
  @FunctionalInterface
  public interface Blocking {
    Object answer(Call call) throws Exception;
  }

  /** A path is exact, or has {@code :name} segments, or ends in {@code /*}. */
  public record Route(HttpMethod method, String path, Access access, Consumer<Call> endpoint) {}

  private record AtOnce(Access access, Predicate<byte[]> accept) {}

  private final Vertx vertx;
  private final Router router;
  private final Credentials keys;
  private final Bodies bodies;
  private final Semaphore waiting = new Semaphore(WAITING_CALLS);
  private final List<Route> routes = new ArrayList<>();
  private final Map<String, Route> postsByPath = new HashMap<>();
  private final Map<String, AtOnce> shortcuts = new HashMap<>();

  Api(Vertx vertx, NodeConfig node, Bodies bodies) {
    this.vertx = vertx;
    keys = new Credentials(node.apiKeys(), node.publishKeys());
    this.bodies = bodies;
    router = Router.router(vertx);
    refuseWith(400, "The request's path or query is malformed.");
    refuseWith(404, "No such route on this process. Check the path, and the roles that it runs.");
    refuseWith(405, "This path takes another method.");
  }

  /** Adds an endpoint that runs on the event loop, and so must not block. */
  public void route(HttpMethod method, String path, Access access, Consumer<Call> endpoint) {
    var route = new Route(method, path, access, endpoint);
    routes.add(route);
    router
        .route(method, path)
        .handler(context -> serve(route, context.request(), context.pathParams()));
    if (method.equals(HttpMethod.POST) && !path.matches(".*[:*].*")) {
      postsByPath.put(path, route);
    }
  }

  public void blocking(HttpMethod method, String path, Access access, Blocking endpoint) {
    route(
        method,
        path,
        access,
        call -> {
          if (!waiting.tryAcquire()) {
            throw new ApiError(503, "Too many requests are waiting; try again.");
          }
          vertx
              .executeBlocking(() -> endpoint.answer(call), false)
              .onComplete(done -> waiting.release())
              .onComplete(json -> call.reply(200, json), call::fail);
        });
  }

  /**
   * Gives a POST route a {@link Shortcut}.
   *
   * @param accept given a body, does all that the route does before {@link Call#accepted} and
   *     returns true, or does nothing
   */
  public void shortcut(String path, Predicate<byte[]> accept) {
    shortcuts.put(path, new AtOnce(requireNonNull(postsByPath.get(path)).access(), accept));
  }

  boolean hasShortcuts() {
    return !shortcuts.isEmpty();
  }

  /** Returns false, having done nothing, if the request must take the usual way. */
  boolean acceptAtOnce(HttpRequest request, ByteBuf body) {
    AtOnce shortcut = shortcuts.get(request.uri());
    if (shortcut == null || !request.method().equals(HttpMethod.POST.toNetty())) {
      return false;
    }
    String bearer = Bearer.credential(request.headers().get(HttpHeaders.AUTHORIZATION));
    return keys.refusal(shortcut.access(), bearer) == null
        && body.readableBytes() <= bodies.most(shortcut.access())
        && shortcut.accept().test(ByteBufUtil.getBytes(body));
  }

  public List<Route> routes() {
    return List.copyOf(routes);
  }

  @Override
  public void handle(HttpServerRequest request) {
    // Publishing is the hot path, and one look-up costs far less than the router's matching.
    Route exact = request.method().equals(HttpMethod.POST) ? postsByPath.get(request.uri()) : null;
    if (exact == null) {
      router.handle(request);
    } else {
      serve(exact, request, Map.of());
    }
  }

  private void serve(Route route, HttpServerRequest request, Map<String, String> pathParams) {
    ApiError refusal = keys.refusal(route.access(), Call.bearer(request));
    if (refusal != null) {
      Call.fail(request, refusal);
      return;
    }
    bodies.read(
        request, route.access(), body -> answer(route, new Call(request, pathParams, body)));
  }

  private static void answer(Route route, Call call) {
    try {
      route.endpoint().accept(call);
    } catch (RuntimeException e) {
      call.fail(e);
    }
  }

  private void refuseWith(int status, String detail) {
    router.errorHandler(
        status, context -> Call.fail(context.request(), new ApiError(status, detail)));
  }
}
