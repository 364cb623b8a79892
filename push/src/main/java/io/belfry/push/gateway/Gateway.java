package io.belfry.push.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.belfry.push.gateway.settings.GatewaySettings;
import io.belfry.push.log.MessageLog;
import io.belfry.push.support.Failures;
import io.belfry.push.token.Tokens;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.StreamSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway: its listeners, and one event loop with a {@link Hub} for each core. */
public final class Gateway implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

  /** A drain is no slower than this, so that a gateway with few clients stops quickly. */
  private static final long DRAIN_MILLIS_PER_CONNECTION = 5;

  private final Shared shared;
  private final HttpEntry.Decoding decoding;
  private final EventLoopGroup loops;
  private final Map<EventExecutor, Hub> hubs = new HashMap<>();

  private final List<Channel> listeners = new ArrayList<>();

  private Gateway(Shared shared) {
    this.shared = shared;
    decoding = HttpEntry.Decoding.within(shared.settings().limits());
    loops =
        new MultiThreadIoEventLoopGroup(
            Runtime.getRuntime().availableProcessors(),
            new DefaultThreadFactory("belfry-gateway"),
            Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    int count = (int) StreamSupport.stream(loops.spliterator(), false).count();
    for (EventExecutor loop : loops) {
      hubs.put(loop, new Hub(shared, task -> execute(loop, task), count));
    }
    hubs.forEach(
        (loop, hub) -> {
          repeat(loop, Hub.TICK_MILLIS, hub::tick);
          loop.terminationFuture().addListener(ended -> loopEnded(hub));
        });
    repeat(loops.next(), 5 * Hub.TICK_MILLIS, shared.windows()::sweep);
  }

  /**
   * Starts listening.
   *
   * @param presenceChanged called on an event loop after a user has entered or left {@link
   *     #users()}; must not block
   * @param olderGateways whether a gateway of 0.1.0 runs, whose cursors this one then writes, so
   *     that clients can move to it; must not block
   */
  public static Gateway start(
      GatewaySettings settings,
      MessageLog log,
      Tokens tokens,
      Consumer<String> presenceChanged,
      BooleanSupplier olderGateways,
      MeterRegistry meters)
      throws IOException {
    InstantSource clock = InstantSource.system();
    LongSupplier ticker = Hub::monotonicMillis;
    var budget = Windows.Budget.of(settings.limits().replayBytes());
    Windows windows = new Windows(log, clock, ticker, settings.replay(), budget);
    Gauge.builder("belfry.gateway.replay.bytes", windows, Windows::bytes).register(meters);
    Gauge.builder("belfry.gateway.partitions", windows, Windows::partitions).register(meters);
    Census census = new Census(settings.limits(), presenceChanged, meters);
    Gateway gateway =
        new Gateway(
            new Shared(settings, log, tokens, windows, census, clock, ticker, olderGateways));
    gateway.listen(settings.port(), true);
    if (settings.tcpPort() != null) {
      gateway.listen(settings.tcpPort(), false);
    }
    return gateway;
  }

  /** Connections that were welcomed and are still open. */
  public int connections() {
    return shared.census().connections();
  }

  /** A live, thread-safe view of the users that have a connection here. */
  public Set<String> users() {
    return shared.census().users();
  }

  /** Whether it can reach the log and is not draining. */
  public boolean ready() {
    return shared.ready();
  }

  /**
   * Welcomes nobody from now on, and sends every client elsewhere, a few at a time. Returns when
   * all are gone, within that time. Probes are answered until {@link #close}.
   */
  public void drain(Duration atMost) {
    shared.census().startDraining();
    long spread = Math.min(atMost.toMillis() * 9 / 10, DRAIN_MILLIS_PER_CONNECTION * connections());
    hubs.forEach((loop, hub) -> execute(loop, () -> hub.roll().drain(spread)));
    try {
      shared.census().awaitEmpty(atMost.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    if (loops.isShuttingDown()) {
      return;
    }
    shared.census().startDraining();
    listeners.forEach(listener -> listener.close().awaitUninterruptibly());
    hubs.forEach((loop, hub) -> loop.submit(() -> hub.roll().drain(0)).awaitUninterruptibly());

    loops.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly();

    shared.windows().close();
  }

  private void listen(int port, boolean http) throws IOException {
    try {
      listeners.add(
          Listener.open(loops, shared.settings(), port, channel -> accept(channel, http)));
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private void accept(Channel channel, boolean http) {
    Hub hub = requireNonNull(hubs.get(channel.eventLoop()));
    SslContext context = shared.settings().tls();
    SslHandler tls = context == null ? null : context.newHandler(channel.alloc());
    if (tls != null) {
      tls.setHandshakeTimeoutMillis(0); // The lobby's deadline covers it.
      channel.pipeline().addLast(tls);
    }
    Link link = new Link(hub, channel, tls);
    channel.pipeline().addLast("link", link);
    if (http) {
      HttpEntry.install(channel.pipeline(), hub, link, decoding);
    } else {
      LineReader.install(channel.pipeline(), hub, link);
    }
    hub.lobby().keepSocketsWithinLimit();
  }

  private void execute(EventExecutor loop, Runnable task) {
    try {
      loop.execute(() -> run(loop, task));
    } catch (RejectedExecutionException closed) {
      // The log and the identity provider may answer after the gateway has closed.
    }
  }

  private void repeat(EventExecutor loop, long millis, Runnable task) {
    loop.scheduleAtFixedRate(() -> run(loop, task), millis, millis, MILLISECONDS);
  }

  /** Netty would only log a throwable, and would never run a periodic task again. */
  private void run(EventExecutor loop, Runnable task) {
    try {
      try {
        task.run();
      } catch (RuntimeException e) {
        LOG.error("A task of the gateway failed, so its thread's clients must reconnect", e);
        requireNonNull(hubs.get(loop)).abortConnections();
      }
    } catch (RuntimeException | Error e) {
      shared.census().startDraining();
      Failures.fatal(e);
    }
  }

  private void loopEnded(Hub hub) {
    hub.close();
    if (!shared.census().draining()) {
      shared.census().startDraining();
      Failures.fatal(new IllegalStateException("An event loop of the gateway has ended"));
    }
  }
}
