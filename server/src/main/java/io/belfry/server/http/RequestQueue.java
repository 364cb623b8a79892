package io.belfry.server.http;

import io.netty.buffer.ByteBufHolder;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Passes one connection's requests on one at a time, and only while replies can be written. The
 * others wait here, and nothing is read while any waits. So replies keep the order of the requests,
 * and a caller that reads none cannot fill the heap. Owned by the connection's event loop.
 */
final class RequestQueue extends ChannelDuplexHandler {
  /** Small, because up to this much per connection is outside the budget. */
  private static final WriteBufferWaterMark UNSENT = new WriteBufferWaterMark(4 << 10, 8 << 10);

  /** About what the objects for a request's head, or for a piece of its body, take. */
  private static final int PART_BYTES = 256;

  private final Channel channel;
  private final ConnectionLimiter limiter;
  private final Queue<Object> waiting = new ArrayDeque<>(0);
  private long waitingBytes;
  private long reportedBytes;
  private boolean awaitingReply;

  RequestQueue(Channel channel, ConnectionLimiter limiter) {
    this.channel = channel;
    this.limiter = limiter;
    channel.config().setWriteBufferWaterMark(UNSENT);
  }

  /** The memory that waiting requests and unsent replies take. */
  long heldBytes() {
    return reportedBytes;
  }

  /** Closes at once. TLS would first wait for the peer to read, which may be never. */
  void abort() {
    ChannelHandlerContext first = channel.pipeline().firstContext();
    if (first != null) {
      first.close();
    }
    discard();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object part) {
    if (waiting.isEmpty() && mayPass(part)) {
      pass(context, part);
    } else {
      waiting.add(part);
      waitingBytes += size(part);
      channel.config().setAutoRead(false);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    context.fireChannelReadComplete();
    reportHeldBytes();
  }

  @Override
  public void write(ChannelHandlerContext context, Object part, ChannelPromise promise) {
    if (part instanceof HttpResponse reply && !reply.status().equals(HttpResponseStatus.CONTINUE)) {
      awaitingReply = false;
      if (!waiting.isEmpty()) {
        resumeSoon(context);
      }
    }
    context.write(part, promise);
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    context.fireChannelWritabilityChanged();
    resumeSoon(context);
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    limiter.opened(this);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    limiter.closed(this);
    discard();
  }

  /** In a task of its own, because {@link RequestHandler} may be in the middle of a write. */
  private void resumeSoon(ChannelHandlerContext context) {
    context.executor().execute(() -> resume(context));
  }

  private void resume(ChannelHandlerContext context) {
    if (!waiting.isEmpty() && mayPass(waiting.element())) {
      do {
        Object part = waiting.remove();
        waitingBytes -= size(part);
        pass(context, part);
      } while (!waiting.isEmpty() && mayPass(waiting.element()));
      // Replies are flushed at the end of a read.
      context.fireChannelReadComplete();
      channel.config().setAutoRead(waiting.isEmpty());
    }
    reportHeldBytes();
  }

  private boolean mayPass(Object part) {
    return !(part instanceof HttpRequest) || (!awaitingReply && channel.isWritable());
  }

  private void pass(ChannelHandlerContext context, Object part) {
    if (part instanceof HttpRequest) {
      awaitingReply = true;
      limiter.requestStarted(this);
    }
    context.fireChannelRead(part);
  }

  private void discard() {
    waiting.forEach(ReferenceCountUtil::release);
    waiting.clear();
    waitingBytes = 0;
    reportHeldBytes();
  }

  private void reportHeldBytes() {
    long held = channel.isActive() ? waitingBytes + channel.bytesBeforeWritable() : 0;
    long change = held - reportedBytes;
    if (change != 0) {
      reportedBytes = held;
      limiter.heldBytesChanged(change);
    }
  }

  private static long size(Object part) {
    if (part instanceof HttpRequest request) {
      long size = 2L * PART_BYTES + request.uri().length();
      var headers = request.headers().iteratorCharSequence();
      while (headers.hasNext()) {
        var header = headers.next();
        size += PART_BYTES + header.getKey().length() + header.getValue().length();
      }
      return size;
    }
    return PART_BYTES + (part instanceof ByteBufHolder body ? body.content().readableBytes() : 0L);
  }
}
