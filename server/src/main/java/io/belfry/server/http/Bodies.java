package io.belfry.server.http;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Collects request bodies within the limits, whatever their content type: curl calls JSON a form
 * unless told otherwise. A body counts against the shared budget until its request is answered, so
 * a slow log pushes back on publishers instead of filling the heap.
 */
final class Bodies {
  /** Callers with no key get this much each, and none of the budget that publishers share. */
  private static final int ANONYMOUS_BYTES = 16 << 10;

  private static final byte[] EMPTY = {};

  private final HttpLimits limits;
  private final AtomicLong held = new AtomicLong();

  /** Few, and swept by each event loop for itself, which costs less than a timer per request. */
  @SuppressWarnings("ThreadLocalUsage") // The loops live as long as this does.
  private final ThreadLocal<Deque<Reading>> arrivingOnLoop =
      ThreadLocal.withInitial(ArrayDeque::new);

  Bodies(HttpLimits limits) {
    this.limits = limits;
  }

  /** Answers those of the calling event loop's requests whose bodies have taken too long. */
  void refuseOverdue() {
    long now = System.nanoTime();
    for (Reading reading : List.copyOf(arrivingOnLoop.get())) {
      if (now - reading.began > limits.requestTime().toNanos()) {
        reading.refuse(reading.tooSlow());
      }
    }
  }

  void read(HttpServerRequest request, Access access, Consumer<byte[]> then) {
    new Reading(request, access, then).start();
  }

  /** The largest body that such a route takes. */
  int most(Access access) {
    return access == Access.ANYONE ? ANONYMOUS_BYTES : limits.bodyBytes();
  }

  /** One body on its way in. Owned by the request's event loop. */
  private final class Reading {
    private final HttpServerRequest request;
    private final boolean keyed;
    private final int most;
    private final Consumer<byte[]> then;
    private final Deque<Reading> arriving = arrivingOnLoop.get();
    private byte[] bytes = EMPTY;
    private long declared = -1;
    private int length;
    private int charged;
    private final long began = System.nanoTime();
    private boolean over;

    Reading(HttpServerRequest request, Access access, Consumer<byte[]> then) {
      this.request = request;
      keyed = access != Access.ANYONE;
      most = most(access);
      this.then = then;
    }

    void start() {
      String header = request.getHeader(HttpHeaders.CONTENT_LENGTH);
      declared = header == null ? -1 : Long.parseLong(header.strip());
      if (declared > most) {
        refuse(tooLarge());
        return;
      }
      if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
        request.response().writeContinue();
      }
      // Called when the reply is complete, and also when the connection closes first.
      request.response().endHandler(nothing -> release());
      request.exceptionHandler(broken -> release());
      arriving.add(this);
      request.handler(this::append).endHandler(nothing -> finish());
    }

    private void append(Buffer chunk) {
      if (over) {
        return;
      }
      int needed = length + chunk.length();
      if (needed > most) {
        refuse(tooLarge());
        return;
      }
      if (needed > bytes.length && !grow(needed)) {
        refuse(new ApiError(503, "Too many request bodies are in progress; try again."));
        return;
      }
      chunk.getBytes(bytes, length);
      length = needed;
    }

    /** Room is taken as bytes arrive, so that a declared length alone reserves nothing. */
    private boolean grow(int needed) {
      int size = (int) Math.min(Math.max(needed, 2L * length), declared < 0 ? most : declared);
      if (keyed) {
        long total = held.addAndGet(size - charged);
        charged = size;
        if (total > limits.heldBytes()) {
          return false;
        }
      }
      bytes = Arrays.copyOf(bytes, size);
      return true;
    }

    private void finish() {
      if (!over) {
        byte[] body = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
        stop();
        then.accept(body);
      }
    }

    private void refuse(ApiError error) {
      release();
      Call.fail(request, error);
    }

    private void release() {
      stop();
      held.addAndGet(-charged);
      charged = 0;
    }

    private void stop() {
      if (!over) {
        over = true;
        bytes = EMPTY;
        arriving.removeLastOccurrence(this);
      }
    }

    private ApiError tooLarge() {
      String detail = "The request body is larger than " + most + " bytes";
      return keyed
          ? new ApiError(413, detail + " (limits.request-body).", Map.of("limit", "request-body"))
          : new ApiError(413, detail + ".");
    }

    private ApiError tooSlow() {
      return new ApiError(
          408,
          "The request body did not arrive in time (limits.request-time).",
          Map.of("limit", "request-time"));
    }
  }
}
