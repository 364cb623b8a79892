package io.belfry.server.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The heads and body chunks that one connection has read but cannot serve yet. It reports their
 * memory, and that of unsent replies, to the limiter. Owned by the connection's event loop.
 */
final class RequestQueue {
  /** About what the objects for a header, or for a chunk of a body, take. */
  private static final int PART_BYTES = 256;

  private final Channel channel;
  private final ConnectionLimiter limiter;
  private final Queue<HttpObject> waiting = new ArrayDeque<>(0);
  private long waitingBytes;
  private long reportedBytes;

  RequestQueue(Channel channel, ConnectionLimiter limiter) {
    this.channel = channel;
    this.limiter = limiter;
  }

  /** Also stops reading from the socket, until {@link #update} finds the queue empty. */
  void add(HttpObject part) {
    waiting.add(part);
    waitingBytes += size(part);
    channel.config().setAutoRead(false);
  }

  @Nullable HttpObject peek() {
    return waiting.peek();
  }

  HttpObject remove() {
    waitingBytes -= size(waiting.element());
    return waiting.remove();
  }

  /** Called after each flush. */
  void update() {
    long held = 0;
    if (channel.isActive()) {
      channel.config().setAutoRead(waiting.isEmpty());
      held = waitingBytes + channel.bytesBeforeWritable();
    }
    long change = held - reportedBytes;
    reportedBytes = held;
    limiter.heldBytesChanged(change);
  }

  long heldBytes() {
    return reportedBytes;
  }

  /** Closes at once. TLS would first wait for the peer to read, which may be never. */
  void abort() {
    ChannelHandlerContext first = channel.pipeline().firstContext();
    if (first != null) {
      first.close();
    }
    while (!waiting.isEmpty()) {
      ReferenceCountUtil.release(remove());
    }
    update();
  }

  private static long size(HttpObject part) {
    if (part instanceof HttpRequest request) {
      long size = 2L * PART_BYTES + request.uri().length();
      var headers = request.headers().iteratorCharSequence();
      while (headers.hasNext()) {
        var header = headers.next();
        size += PART_BYTES + header.getKey().length() + header.getValue().length();
      }
      return size;
    }
    return (long) PART_BYTES + ((HttpContent) part).content().readableBytes();
  }
}
