package io.belfry.server.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.belfry.push.support.EventLoops;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** The HTTP port that every role has: its workers, and each connection's pipeline. */
public final class HttpListener implements AutoCloseable {
  /** Longer than the 60 s for which proxies and HTTP clients commonly keep an idle connection. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(75);

  private static final int WORKERS = 8;

  /** Blocking calls that may run or wait for a worker; more get a 503. */
  private static final int BLOCKING_CALLS = 256;

  /** Small, because up to this much per connection is outside the budget. */
  private static final WriteBufferWaterMark UNSENT = new WriteBufferWaterMark(4 << 10, 8 << 10);

  /** The header size has room for a client token from an identity provider. */
  private static final HttpDecoderConfig DECODING =
      new HttpDecoderConfig().setMaxHeaderSize(20 << 10).setMaxChunkSize(64 << 10);

  private final HttpSettings settings;
  private final EventLoops loops;
  private final Map<EventExecutor, ConnectionLimiter> limiters = new HashMap<>();
  private final AtomicLong bodyBytes = new AtomicLong();
  private final ExecutorService workers =
      new ThreadPoolExecutor(
          WORKERS,
          WORKERS,
          0,
          SECONDS,
          new ArrayBlockingQueue<>(BLOCKING_CALLS - WORKERS),
          new DefaultThreadFactory("belfry-http-worker"));
  private final Api api;

  public HttpListener(EventLoops loops, HttpSettings settings) {
    this.loops = loops;
    this.settings = settings;
    api = new Api(settings.credentials(), workers);
    HttpLimits limits = settings.limits();
    for (EventExecutor loop : loops.group()) {
      var limiter =
          new ConnectionLimiter(
              Math.max(1, limits.connections() / loops.count()),
              limits.heldBytes() / loops.count(),
              KEEP_ALIVE.plus(limits.requestTime()).toNanos());
      limiters.put(loop, limiter);
      loop.scheduleWithFixedDelay(limiter::closeIdle, 1, 1, SECONDS);
    }
  }

  public Api api() {
    return api;
  }

  /** Opens the port. Every route must be in {@link #api()} by now. */
  public void bind() throws IOException {
    ChannelFuture bound =
        loops
            .newServer()
            .option(ChannelOption.SO_BACKLOG, 4096)
            .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, UNSENT)
            // Netty would shrink its reads to the usual request, and split one that is a byte
            // longer.
            .childOption(
                ChannelOption.RECVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(2 << 10, 2 << 10, 64 << 10).maxMessagesPerRead(16))
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    addHandlers(channel);
                  }
                })
            .bind(settings.address())
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(bound.cause().getMessage(), bound.cause());
    }
  }

  private void addHandlers(Channel channel) {
    Supplier<SslContext> tls = settings.tls();
    if (tls != null) {
      channel.pipeline().addLast(tls.get().newHandler(channel.alloc()));
    }
    var body = new BodyBuffer(settings.limits(), bodyBytes);
    ConnectionLimiter limiter = Objects.requireNonNull(limiters.get(channel.eventLoop()));
    var handler = new RequestHandler(channel, api, body, limiter);
    channel.pipeline().addLast(new HttpRequestDecoder(DECODING), handler);
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }
}
