package io.belfry.server.run;

import io.belfry.member.format.MemberRecord;
import io.belfry.server.run.ReportClient.Outcome;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a member's record four times in each timeout, and when it changes. Owned by its thread. */
final class HeartbeatLoop {
  private static final Logger LOG = LoggerFactory.getLogger(HeartbeatLoop.class);
  private static final long MAX_INTERVAL_MS = 10_000;

  /** How often a change is looked for. */
  private static final long TICK_MS = 250;

  private final long intervalMs;
  private final Duration requestTimeout;
  private final Supplier<MemberRecord> record;
  private final BiFunction<MemberRecord, Duration, Outcome> send;
  private final Thread thread = new Thread(this::run, "heartbeats");
  private @Nullable MemberRecord lastTried;
  private long lastTriedNanos;
  private long pauseMs;
  private long retryPauseMs = TICK_MS;

  /**
   * @param send takes a record, and the time that its request may take
   */
  HeartbeatLoop(
      Duration timeout,
      Supplier<MemberRecord> record,
      BiFunction<MemberRecord, Duration, Outcome> send) {
    intervalMs = Math.min(MAX_INTERVAL_MS, timeout.toMillis() / 4);
    // After a request that hangs, there must be time for another.
    requestTimeout = Duration.ofMillis(Math.min(MAX_INTERVAL_MS, timeout.toMillis() / 2));
    this.record = record;
    this.send = send;
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  /** Does not wait: Belfry ignores a heartbeat that comes after the farewell. */
  void stop() {
    thread.interrupt();
  }

  private void run() {
    while (true) {
      try {
        beatIfDue();
      } catch (RuntimeException | Error failure) {
        // Such as a lack of threads for a moment. If this one ended, a live program would be paged.
        LOG.debug("A heartbeat failed: {}", failure.getClass().getName());
      }
      try {
        Thread.sleep(Math.max(1, Math.min(TICK_MS, pauseMs - sinceLastTryMs())));
      } catch (InterruptedException stopped) {
        return;
      }
    }
  }

  private void beatIfDue() {
    MemberRecord now = record.get();
    if (now.equals(lastTried) && sinceLastTryMs() < pauseMs) {
      return;
    }
    lastTried = now;
    lastTriedNanos = System.nanoTime();
    // Doubled at each failure, so that a fleet does not flood a Belfry that is starting.
    retryPauseMs = Math.min(intervalMs, 2 * retryPauseMs);
    pauseMs = retryPauseMs;
    if (!send.apply(now, requestTimeout).worthRetrying()) {
      retryPauseMs = TICK_MS;
      pauseMs = intervalMs;
    }
  }

  private long sinceLastTryMs() {
    return Duration.ofNanos(System.nanoTime() - lastTriedNanos).toMillis();
  }
}
