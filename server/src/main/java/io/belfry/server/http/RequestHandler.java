package io.belfry.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.belfry.push.token.Bearer;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one connection's requests, which {@link RequestQueue} passes on one at a time: finds the
 * route, checks the credential, only then collects the body, and sends the endpoint's reply. Owned
 * by the connection's event loop.
 */
final class RequestHandler extends SimpleChannelInboundHandler<HttpObject> {
  private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);

  /** A request goes from READING_BODY through one of the next two states to IDLE or CLOSING. */
  private enum State {
    IDLE,
    READING_BODY,
    AWAITING_REPLY,
    /**
     * Refused early. Closing with the body unread could reset the connection and lose the reply.
     */
    SKIPPING_BODY,
    CLOSING
  }

  private final Channel channel;
  private final Api api;
  private final Credentials credentials;
  private final BodyBuffer body;
  private final Duration requestTime;
  private State state = State.IDLE;
  private @Nullable HttpRequest request;
  private Call.@Nullable Head head;
  private @Nullable Future<?> bodyTimeout;
  private boolean keepAlive;

  RequestHandler(
      Channel channel, Api api, Credentials credentials, BodyBuffer body, Duration requestTime) {
    this.channel = channel;
    this.api = api;
    this.credentials = credentials;
    this.body = body;
    this.requestTime = requestTime;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
    if (state == State.CLOSING) {
      return;
    }
    try {
      if (part instanceof HttpRequest next) {
        readHead(next);
      } else if (part.decoderResult().isFailure()) {
        close();
      } else if (state == State.READING_BODY) {
        body.append(((HttpContent) part).content());
      }
    } catch (ApiError refusal) {
      send(refusal.toResponse());
    }
    if (part instanceof LastHttpContent) {
      endOfBody();
    }
  }

  private void readHead(HttpRequest next) {
    request = next;
    Throwable malformed = next.decoderResult().cause();
    if (malformed != null) {
      state = State.AWAITING_REPLY;
      keepAlive = false;
      send(Responses.empty(status(malformed)));
      return;
    }
    state = State.READING_BODY;
    keepAlive = HttpUtil.isKeepAlive(next);
    List<String> path = PathPattern.split(next.uri());
    Api.Route route = api.find(next.method(), path);
    String bearer = Bearer.credential(next.headers().get(HttpHeaderNames.AUTHORIZATION));
    credentials.check(route.access(), bearer);
    body.start(route.access(), HttpUtil.getContentLength(next, -1L));
    head = new Call.Head(route, path, bearer);
    if (HttpUtil.is100ContinueExpected(next)) {
      channel.writeAndFlush(Responses.empty(100));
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
      var call = new Call(requireNonNull(head), body.finish(), channel.eventLoop(), this::send);
      call.run(head.route().endpoint(), call);
    } else if (state == State.SKIPPING_BODY) {
      endOfRequest();
    }
  }

  /** The timer starts only here, because most requests arrive whole in one read and need none. */
  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (state == State.READING_BODY && bodyTimeout == null) {
      bodyTimeout = context.executor().schedule(this::timeOut, requestTime.toNanos(), NANOSECONDS);
    }
  }

  private void timeOut() {
    String detail = "The request body did not arrive in time (limits.request-time).";
    send(new ApiError(408, detail, Map.of("limit", "request-time")).toResponse());
  }

  /** Sends the final reply to the current request. */
  void send(FullHttpResponse response) {
    if (state == State.CLOSING) {
      return;
    }
    HttpRequest answered = requireNonNull(request);
    releaseRequest();
    response.setProtocolVersion(answered.protocolVersion());
    HttpUtil.setKeepAlive(response, keepAlive);
    HttpUtil.setContentLength(response, response.content().readableBytes());
    if (answered.method().equals(HttpMethod.HEAD)) {
      response.content().clear();
    }
    channel.writeAndFlush(response, channel.voidPromise());
    if (state == State.READING_BODY) {
      state = State.SKIPPING_BODY;
    } else {
      endOfRequest();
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
    head = null;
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
