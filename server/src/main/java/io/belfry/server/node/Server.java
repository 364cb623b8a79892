package io.belfry.server.node;

import io.belfry.server.config.NodeConfig;
import io.belfry.server.console.Console;
import io.belfry.server.http.Api;
import io.belfry.server.http.HttpListener;
import io.belfry.server.push.PushService;
import io.belfry.server.role.Service;
import io.belfry.server.role.ServiceContext;
import io.belfry.server.support.Closer;
import io.belfry.server.watch.WatchService;
import io.belfry.server.zookeeper.Coordination;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A running process: starts its pieces in order, and stops them in the reverse. */
public final class Server implements AutoCloseable {
  private final Closer closer = new Closer();
  private final List<Service> parts = new ArrayList<>();
  private final HealthRoutes health;
  private final Api api;
  private final Console console;

  /** Returns with the HTTP port open. If it fails, what it had started is stopped again. */
  public Server(Config config) {
    NodeConfig node = config.node();
    NodeConfig.requireFree(node.root().section("http"), "port", node.bind(), node.httpPort());
    // Both halves of a start are mostly class loading, so they share the cores.
    var connecting = CompletableFuture.supplyAsync(() -> Coordination.start(config.zookeeper()));
    try {
      var http = closer.keep(new HttpListener(node, config.http()));
      api = http.api();
      health = new HealthRoutes(config, parts, api);
      var context =
          new ServiceContext(node, closer.keep(await(connecting)).client(), api, health.meters());
      // The monitor starts first and stops last, so that it sees this process's gateway leave.
      parts.add(closer.keep(WatchService.start(config.watch(), context)));
      parts.add(closer.keep(PushService.start(config.push(), context)));
      console = Console.mount(context);
      http.listen();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  public List<Api.Route> routes() {
    return api.routes();
  }

  public List<String> waitingFor() {
    return health.waitingFor();
  }

  public URI consoleLink() {
    return console.link();
  }

  @Override
  public void close() {
    closer.close();
  }
}
