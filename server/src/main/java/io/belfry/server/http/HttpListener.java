package io.belfry.server.http;

import io.belfry.server.config.NodeConfig;
import io.belfry.server.support.UserException;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.impl.HttpServerConnection;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.net.PemKeyCertOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The HTTP port that every role has. */
public final class HttpListener implements AutoCloseable {
  /**
   * Longer than the 60 s for which proxies and client libraries commonly keep an idle connection.
   */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(75);

  private final int loops =
      Math.max(1, Math.min(8, Runtime.getRuntime().availableProcessors() / 2));
  private final NodeConfig node;
  private final HttpLimits limits;
  private final Vertx vertx;
  private final Bodies bodies;
  private final Api api;

  public HttpListener(NodeConfig node, HttpLimits limits) {
    this.node = node;
    this.limits = limits;
    // Vert.x would otherwise look for each of these, which nothing here uses, on every request.
    for (String feature : List.of("Metrics", "Websockets", "ContextTimings")) {
      System.setProperty("vertx.disable" + feature, "true");
    }
    vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(loops)
                .setWorkerPoolSize(8)
                .setPreferNativeTransport(true)
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setFileCachingEnabled(false)
                        .setClassPathResolvingEnabled(false)));
    bodies = new Bodies(limits);
    api = new Api(vertx, node, bodies);
  }

  public Api api() {
    return api;
  }

  /** Opens the port. Every route must be in {@link #api()} by now. */
  public void listen() {
    try {
      vertx
          .deployVerticle(
              () -> context -> listenOnThisLoop(), new DeploymentOptions().setInstances(loops))
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } catch (RuntimeException e) {
      throw node.root()
          .section("http")
          .error("port", "cannot listen (" + UserException.reason(e) + "). Choose another port.");
    }
  }

  private Future<?> listenOnThisLoop() {
    var options =
        new HttpServerOptions()
            .setHost(node.bind().getHostAddress())
            .setPort(node.httpPort())
            .setAcceptBacklog(4096)
            .setStrictThreadMode(true)
            .setHttp2ClearTextEnabled(false)
            .setPerFrameWebSocketCompressionSupported(false)
            .setPerMessageWebSocketCompressionSupported(false)
            .setMaxChunkSize(64 << 10)
            // Room for a client token from an identity provider.
            .setMaxHeaderSize(20 << 10);
    node.tls()
        .ifPresent(
            tls ->
                options
                    .setSsl(true)
                    .setKeyCertOptions(
                        new PemKeyCertOptions()
                            .setCertPath(tls.certificate().toString())
                            .setKeyPath(tls.key().toString())));
    var connections =
        new Connections(
            Math.max(1, limits.connections() / loops),
            limits.heldBytes() / loops,
            KEEP_ALIVE.plus(limits.requestTime()).toNanos());
    vertx.setPeriodic(
        1000,
        timer -> {
          bodies.refuseOverdue();
          connections.closeQuiet();
        });
    HttpServer server =
        vertx
            .createHttpServer(options)
            .connectionHandler(connection -> opened(connection, connections))
            .exceptionHandler(failedHandshake -> {})
            .requestHandler(
                request -> {
                  connections.used(request.connection());
                  api.handle(request);
                });
    // Vert.x has its acceptor thread bind the port before it has named a loop to serve it, and
    // drops
    // a caller that comes in between. So that thread, which has no other work yet, waits for this.
    var loopNamed = new CompletableFuture<Void>();
    ((VertxInternal) vertx).acceptorEventLoopGroup().execute(loopNamed::join);
    try {
      return server.listen();
    } finally {
      loopNamed.complete(null);
    }
  }

  private void opened(HttpConnection connection, Connections connections) {
    // Vert.x offers no way to stop reading, nor to close while replies are unsent.
    ChannelHandlerContext vertxHandler =
        ((HttpServerConnection) connection).channelHandlerContext();
    if (api.hasShortcuts()) {
      Shortcut.install(
          vertxHandler,
          (request, body) -> {
            connections.used(connection);
            return api.acceptAtOnce(request, body);
          });
    }
    connections.opened(connection, vertxHandler);
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
