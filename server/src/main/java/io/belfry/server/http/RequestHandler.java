package io.belfry.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.belfry.push.token.Bearer;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one connection: finds each request's route, checks the credential, only then collects the
 * body, and sends the endpoint's reply. Owned by the connection's event loop.
 *
 * <p>A request starts only when the one before is answered and the socket takes more. So replies
 * keep the order of the requests, and a caller that reads none cannot fill the heap.
 */
final class RequestHandler extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);

  /** A request goes from READING_BODY through one of the next two states to IDLE or CLOSING. */
  private enum State {
    IDLE,
    READING_BODY,
    AWAITING_REPLY,
    /** Already refused. Closing with the body unread could reset TCP and lose the reply. */
    SKIPPING_BODY,
    CLOSING
  }

  private final Channel channel;
  private final Api api;
  private final BodyBuffer body;
  private final ConnectionLimiter limiter;
  private final RequestQueue queue;
  private State state = State.IDLE;
  private @Nullable HttpRequest request;
  private @Nullable Call call;
  private @Nullable Future<?> bodyTimeout;
  private boolean keepAlive;

  // A backend sends the same target again and again, so the last one is kept with its segments.
  private @Nullable String target;
  private List<String> path = List.of();

  /** While set, replies are not flushed, so that those to one read share a system call. */
  private boolean reading;

  RequestHandler(Channel channel, Api api, BodyBuffer body, ConnectionLimiter limiter) {
    this.channel = channel;
    this.api = api;
    this.body = body;
    this.limiter = limiter;
    queue = new RequestQueue(channel, limiter);
    limiter.opened(queue);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object part) {
    reading = true;
    if (queue.peek() == null && canRead((HttpObject) part)) {
      read((HttpObject) part);
    } else {
      queue.add((HttpObject) part);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    resume();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    // In a task of its own, because this is called in the middle of a write or a flush.
    context.executor().execute(this::resume);
  }

  /** Serves what can be served of the queue, and flushes the replies. */
  private void resume() {
    reading = true;
    while (canRead(queue.peek())) {
      read(queue.remove());
    }
    reading = false;
    // The timer starts only here, because most requests arrive whole in one read and need none.
    if (state == State.READING_BODY && bodyTimeout == null) {
      bodyTimeout = channel.eventLoop().schedule(this::timeOut, body.timeoutNanos(), NANOSECONDS);
    }
    channel.flush();
    queue.update();
  }

  private boolean canRead(@Nullable HttpObject part) {
    return part instanceof HttpRequest ? state == State.IDLE && channel.isWritable() : part != null;
  }

  private void read(HttpObject part) {
    try {
      if (part instanceof HttpRequest next) {
        readHead(next);
      } else if (part.decoderResult().isFailure()) {
        close();
      } else if (state == State.READING_BODY) {
        body.append(((HttpContent) part).content());
      }
    } catch (ApiError refusal) {
      send(refusal.toReply());
    } finally {
      ReferenceCountUtil.release(part);
    }
    if (part instanceof LastHttpContent) {
      endOfBody();
    }
  }

  private void readHead(HttpRequest next) {
    request = next;
    limiter.requestStarted(queue);
    Throwable malformed = next.decoderResult().cause();
    if (malformed != null) {
      state = State.AWAITING_REPLY;
      keepAlive = false;
      send(HttpReply.empty(status(malformed)));
      return;
    }
    state = State.READING_BODY;
    keepAlive = HttpUtil.isKeepAlive(next);
    if (!next.uri().equals(target)) {
      path = PathPattern.split(next.uri());
      target = next.uri();
    }
    String bearer = Bearer.credential(next.headers().get(HttpHeaderNames.AUTHORIZATION));
    Api.Authorized authorized = api.authorize(next.method(), path, bearer);
    body.start(authorized.route().access(), HttpUtil.getContentLength(next, -1L));
    call =
        new Call(
            authorized, next.uri(), path, bearer, next.headers(), channel.eventLoop(), this::send);
    if (HttpUtil.is100ContinueExpected(next)) {
      channel.write(Unpooled.copiedBuffer("HTTP/1.1 100 Continue\r\n\r\n", US_ASCII));
    }
  }

  private static int status(Throwable malformed) {
    if (malformed instanceof TooLongHttpLineException) {
      return 414;
    }
    return malformed instanceof TooLongHttpHeaderException ? 431 : 400;
  }

  private void endOfBody() {
    if (state == State.READING_BODY) {
      state = State.AWAITING_REPLY;
      cancelBodyTimeout();
      requireNonNull(call).start(body.finish());
    } else if (state == State.SKIPPING_BODY) {
      endOfRequest();
    }
  }

  private void timeOut() {
    String detail = "The request body did not arrive in time (limits.request-time).";
    send(new ApiError(408, detail, Map.of("limit", "request-time")).toReply());
  }

  /** Sends the final reply to the current request. */
  private void send(HttpReply reply) {
    if (state == State.CLOSING) {
      return;
    }
    HttpRequest answered = requireNonNull(request);
    releaseRequest();
    channel.write(reply.encode(channel.alloc(), answered, keepAlive), channel.voidPromise());
    if (state == State.READING_BODY) {
      state = State.SKIPPING_BODY;
    } else {
      endOfRequest();
    }
    if (!reading) {
      resume();
    }
  }

  private void endOfRequest() {
    if (keepAlive) {
      state = State.IDLE;
    } else {
      close();
    }
  }

  /** Closes once the replies so far are sent. */
  private void close() {
    state = State.CLOSING;
    releaseRequest();
    channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    state = State.CLOSING;
    releaseRequest();
    limiter.close(queue);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    // A caller that hangs up or sends invalid TLS is not worth a line in the log.
    if (!(failure instanceof IOException || failure instanceof DecoderException)) {
      LOG.error("An HTTP connection failed", failure);
    }
    context.close();
  }

  private void releaseRequest() {
    request = null;
    call = null;
    body.release();
    cancelBodyTimeout();
  }

  private void cancelBodyTimeout() {
    if (bodyTimeout != null) {
      bodyTimeout.cancel(false);
      bodyTimeout = null;
    }
  }
}
