package io.belfry.bench.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.testkit.Belfry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Members that beat over HTTP at an even pace, each time on a new connection, as curl does. */
final class HttpFleet implements AutoCloseable {
  private static final int THREADS = 8;

  private final Belfry belfry;
  private final AtomicLong taken = new AtomicLong();
  private final AtomicLong refused = new AtomicLong();
  private final ScheduledThreadPoolExecutor beats = new ScheduledThreadPoolExecutor(THREADS);

  HttpFleet(Belfry belfry, String group, int size, Duration every) {
    this.belfry = belfry;
    for (int i = 0; i < size; i++) {
      byte[] request = request(group, i);
      var unused =
          beats.scheduleAtFixedRate(
              () -> send(request),
              every.toNanos() * i / size,
              every.toNanos(),
              TimeUnit.NANOSECONDS);
    }
  }

  private static byte[] request(String group, int member) {
    String body =
        "{\"group\":\"%s\",\"member\":\"crawler-%d\",\"process\":\"0123456789abcdef\",\"host\":\"host-%2$d.example.com\",\"pid\":4242,\"started\":\"2026-03-01T08:00:00Z\"}"
            .formatted(group, member);
    return String.join(
            "\r\n",
            "POST /v1/heartbeats HTTP/1.1",
            "Host: belfry",
            "Authorization: Bearer " + Belfry.MEMBER_KEY,
            "Connection: close",
            "Content-Length: " + body.length(),
            "",
            body)
        .getBytes(UTF_8);
  }

  private void send(byte[] request) {
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), belfry.httpPort())) {
      socket.getOutputStream().write(request);
      String reply = new String(socket.getInputStream().readAllBytes(), UTF_8);
      (reply.startsWith("HTTP/1.1 200") ? taken : refused).incrementAndGet();
    } catch (IOException e) {
      refused.incrementAndGet();
    }
  }

  /** Whether no heartbeat is waiting for its turn. */
  boolean onTime() {
    return beats.getQueue().peek() instanceof Delayed next
        && next.getDelay(TimeUnit.NANOSECONDS) > 0;
  }

  long taken() {
    return taken.get();
  }

  long refused() {
    return refused.get();
  }

  @Override
  public void close() {
    beats.shutdownNow();
  }
}
