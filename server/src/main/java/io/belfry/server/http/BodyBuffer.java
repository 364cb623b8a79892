package io.belfry.server.http;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Collects one connection's request bodies within the limits, one at a time. A body counts against
 * the shared budget until its request is answered, so a slow log pushes back on publishers instead
 * of filling the heap. Owned by the connection's event loop.
 */
final class BodyBuffer {
  /** Callers with no key get this much each, and none of the budget that publishers share. */
  private static final int ANONYMOUS_BYTES = 16 << 10;

  /** More than is stored of a ping, since colour codes and keys are taken out first. */
  private static final int TAIL_BYTES = 16 << 10;

  private static final byte[] EMPTY = {};

  private final HttpLimits limits;
  private final AtomicLong sharedBytes;
  private byte[] bytes = EMPTY;
  private int length;
  private int maxLength;
  private int reservedBytes;
  private boolean hasKey;
  private boolean keepsTail;

  /** {@code sharedBytes} counts the bodies of all connections. */
  BodyBuffer(HttpLimits limits, AtomicLong sharedBytes) {
    this.limits = limits;
    this.sharedBytes = sharedBytes;
  }

  /** Throws a 413 if the declared length, which is -1 for a chunked body, is too large. */
  void start(Access access, long declaredLength) {
    hasKey = access != Access.ANYONE;
    keepsTail = access == Access.PING;
    if (keepsTail) {
      maxLength = TAIL_BYTES;
      return;
    }
    maxLength = hasKey ? limits.bodyBytes() : ANONYMOUS_BYTES;
    checkLength(declaredLength);
    if (declaredLength >= 0) {
      maxLength = (int) declaredLength;
    }
  }

  /** Throws a 413 if the body is too large, or a 503 if the budget is used up. */
  void append(ByteBuf chunk) {
    if (keepsTail) {
      dropOldest(chunk);
    }
    int needed = length + chunk.readableBytes();
    checkLength(needed);
    if (needed > bytes.length) {
      // Memory is reserved as bytes arrive, so that a declared length alone reserves nothing.
      int capacity = (int) Math.min(Math.max(needed, 2L * length), maxLength);
      if (hasKey) {
        reserve(capacity);
      }
      bytes = Arrays.copyOf(bytes, capacity);
    }
    chunk.readBytes(bytes, length, needed - length);
    length = needed;
  }

  /** Makes room for the chunk, or for its end. */
  private void dropOldest(ByteBuf chunk) {
    chunk.skipBytes(Math.max(0, chunk.readableBytes() - maxLength));
    int kept = Math.min(length, maxLength - chunk.readableBytes());
    System.arraycopy(bytes, length - kept, bytes, 0, kept);
    length = kept;
  }

  /** The whole body. It stays in the budget until {@link #release}. */
  byte[] finish() {
    if (length < bytes.length) {
      bytes = Arrays.copyOf(bytes, length);
    }
    return bytes;
  }

  long timeoutNanos() {
    return limits.requestTime().toNanos();
  }

  void release() {
    sharedBytes.addAndGet(-reservedBytes);
    reservedBytes = 0;
    bytes = EMPTY;
    length = 0;
  }

  private void reserve(int capacity) {
    long total = sharedBytes.addAndGet(capacity - reservedBytes);
    reservedBytes = capacity;
    if (total > limits.heldBytes()) {
      throw new ApiError(503, "Too many request bodies are in progress; try again.");
    }
  }

  private void checkLength(long needed) {
    if (needed > maxLength) {
      String detail = "The request body is larger than " + maxLength + " bytes";
      throw hasKey
          ? new ApiError(413, detail + " (limits.request-body).", Map.of("limit", "request-body"))
          : new ApiError(413, detail + ".");
    }
  }
}
