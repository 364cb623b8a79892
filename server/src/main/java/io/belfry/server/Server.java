package io.belfry.server;

import io.belfry.server.config.Site;
import io.belfry.server.console.Console;
import io.belfry.server.http.Api;
import io.belfry.server.http.HttpListener;
import io.belfry.server.push.PushRole;
import io.belfry.server.watch.WatchRole;
import io.belfry.server.zookeeper.Coordination;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A running process: starts its pieces in order, and stops them in the reverse. */
public final class Server implements AutoCloseable {
  private final Pieces pieces = new Pieces();
  private final List<Part> parts = new ArrayList<>();
  private final Health health;
  private final Api api;
  private final Console console;

  /** Returns with the HTTP port open. If it fails, what it had started is stopped again. */
  public Server(Config config) {
    Site site = config.site();
    Site.requireFree(site.root().section("http"), "port", site.bind(), site.httpPort());
    // Both halves of a start are mostly class loading, so they share the cores.
    var connecting = CompletableFuture.supplyAsync(() -> Coordination.start(config.zookeeper()));
    try {
      var http = pieces.keep(new HttpListener(site, config.http()));
      api = http.api();
      health = new Health(config, parts, api);
      var wiring =
          new Wiring(
              site,
              pieces.keep(await(connecting)).client(),
              api,
              health.meters(),
              http.spareLoops());
      // The monitor starts first and stops last, so that it sees this process's gateway leave.
      parts.add(pieces.keep(WatchRole.start(config.watch(), wiring)));
      parts.add(pieces.keep(PushRole.start(config.push(), wiring)));
      console = Console.mount(wiring);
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

  List<String> waitingFor() {
    return health.waitingFor();
  }

  URI consoleLink() {
    return console.link();
  }

  @Override
  public void close() {
    pieces.close();
  }
}
