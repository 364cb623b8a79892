package io.belfry.client.internal;

import java.net.ConnectException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** All network access of the client and the publisher. No method blocks. */
public interface Transport {
  /** An HTTP answer. {@code retryAfter} is zero if it has no such header. */
  record Response(int status, String body, Duration retryAfter) {}

  /** One WebSocket to a gateway. */
  interface Socket {
    /** Sends in order, once the socket is open. A failure is reported only through onEnd. */
    void send(String frame);

    /** The time since anything arrived, even part of a frame, or else since the start. */
    Duration idleTime();

    /** Closes at once, without waiting for the gateway. */
    void abort();
  }

  /** Posts JSON with a bearer credential. The time-out includes reading the answer's body. */
  CompletableFuture<Response> post(URI address, String credential, String json, Duration timeout);

  /**
   * Starts to connect. Both callbacks run on {@code executor}, and may still run after an abort.
   * The transport limits the size of the frames that wait there.
   */
  Socket open(
      URI address,
      Duration timeout,
      Executor executor,
      Consumer<String> onFrame,
      Consumer<String> onEnd);

  /** Describes a failure for people. The JDK gives the most common ones no message. */
  static String describe(Throwable failure) {
    if (failure instanceof CompletionException && failure.getCause() != null) {
      return describe(failure.getCause());
    }
    if (failure instanceof TimeoutException) {
      return "timed out";
    }
    return Objects.requireNonNullElse(
        failure.getMessage(),
        failure instanceof ConnectException ? "no connection" : failure.getClass().getSimpleName());
  }
}
