package io.belfry.monitor;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.decide.outbox.OutgoingNotice;
import io.belfry.monitor.decide.outbox.SendResults;
import io.belfry.monitor.decide.outbox.SendResults.Receipt;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends notices, one at a time for each channel and each on its own thread, so that a stuck channel
 * delays no other. It outlives a term: a receipt is kept until it has been stored, so a break in
 * the connection repeats nothing. Owned by the monitor's thread.
 */
final class NoticeSender implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NoticeSender.class);

  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            var thread = new Thread(task, "belfry-courier");
            thread.setDaemon(true);
            return thread;
          });
  private final Map<String, CompletableFuture<Receipt>> sends = new LinkedHashMap<>();
  private final MeterRegistry meters;
  private final Runnable wake;

  NoticeSender(MeterRegistry meters, Runnable wake) {
    this.meters = meters;
    this.wake = wake;
  }

  SendResults mail() {
    List<Receipt> receipts = new ArrayList<>();
    Set<String> busy = new HashSet<>();
    sends.forEach(
        (channel, send) -> {
          if (send.isDone()) {
            receipts.add(send.join());
          } else {
            busy.add(channel);
          }
        });
    return new SendResults(receipts, busy);
  }

  /** Lets go of the receipts that are now stored, and starts the next notices. */
  void proceed(SendResults stored, List<OutgoingNotice> dispatches) {
    stored.receipts().forEach(receipt -> sends.remove(receipt.dispatch().channel().name()));
    for (OutgoingNotice dispatch : dispatches) {
      // A send that ended without a receipt would fail every later turn of the monitor.
      var send =
          CompletableFuture.supplyAsync(() -> deliver(dispatch), threads)
              .exceptionally(fault -> new Receipt(dispatch, ChannelFailure.unexpected(fault)));
      sends.put(dispatch.channel().name(), send);
      send.thenRun(wake);
    }
  }

  private Receipt deliver(OutgoingNotice dispatch) {
    String channel = dispatch.channel().name();
    ChannelFailure failure = null;
    try {
      dispatch.channel().send(dispatch.notice());
    } catch (ChannelFailure e) {
      failure = e;
      LOG.warn("Channel {} failed: {}", channel, e.reason());
    }
    var receipt = new Receipt(dispatch, failure);
    String outcome = receipt.delivered() ? "delivered" : "failed";
    meters.counter("belfry.notices", "channel", channel, "outcome", outcome).increment();
    return receipt;
  }

  /** Gives the sends that are under way this long to end. */
  void finish(Duration patience) {
    CompletableFuture.allOf(sends.values().toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
