package io.belfry.monitor;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.decide.outbox.OutgoingNotice;
import io.belfry.monitor.decide.outbox.SendResults;
import io.belfry.monitor.decide.outbox.SendResults.SendResult;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.curator.utils.ThreadUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends notices, one at a time per channel and each on its own thread, so that a stuck channel
 * delays no other. It outlives a {@link Leadership}: a result is kept until it is stored, so a
 * reconnect repeats no notice. Owned by the monitor's thread.
 */
final class NoticeSender implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NoticeSender.class);

  private final ExecutorService threads =
      Executors.newCachedThreadPool(ThreadUtils.newGenericThreadFactory("belfry-sender"));
  private final Map<String, CompletableFuture<SendResult>> sends = new LinkedHashMap<>();
  private final MeterRegistry meters;
  private final Runnable wake;

  NoticeSender(MeterRegistry meters, Runnable wake) {
    this.meters = meters;
    this.wake = wake;
  }

  SendResults results() {
    List<SendResult> finished = new ArrayList<>();
    Set<String> busy = new HashSet<>();
    sends.forEach(
        (channel, send) -> {
          if (send.isDone()) {
            finished.add(send.join());
          } else {
            busy.add(channel);
          }
        });
    return new SendResults(finished, busy);
  }

  /** Removes the results that are now stored, and starts the next sends. */
  void startSends(SendResults stored, List<OutgoingNotice> toSend) {
    stored.finished().forEach(result -> sends.remove(result.outgoing().channel().name()));
    for (OutgoingNotice outgoing : toSend) {
      // A failed future would make every later cycle of the monitor throw.
      var send =
          CompletableFuture.supplyAsync(() -> deliver(outgoing), threads)
              .exceptionally(fault -> new SendResult(outgoing, ChannelFailure.unexpected(fault)));
      sends.put(outgoing.channel().name(), send);
      send.thenRun(wake);
    }
  }

  private SendResult deliver(OutgoingNotice outgoing) {
    String channel = outgoing.channel().name();
    ChannelFailure failure = null;
    try {
      outgoing.channel().send(outgoing.notice());
    } catch (ChannelFailure e) {
      failure = e;
      LOG.warn("Channel {} failed: {}", channel, e.reason());
    }
    var result = new SendResult(outgoing, failure);
    String outcome = result.delivered() ? "delivered" : "failed";
    Counter.builder("belfry.notices")
        .description("Attempts to send a notice")
        .tags("channel", channel, "outcome", outcome)
        .register(meters)
        .increment();
    return result;
  }

  /** Waits for the running sends, at most this long. */
  void finish(Duration timeout) {
    CompletableFuture.allOf(sends.values().toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
