package io.belfry.push.log;

import io.belfry.push.support.Batcher;
import io.belfry.push.support.RetryLoop;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.IntFunction;

/**
 * A log in a store whose client blocks. Appending, asking for ends and reading each have a thread,
 * and whatever is waiting for one of them shares a round trip. A request fails at once if too much
 * is waiting already.
 */
public abstract class RemoteLog implements MessageLog {
  /** The most bytes of waiting appends, and of one read. Only a single record may exceed it. */
  public static final int MAX_BYTES =
      (int) Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 16);

  private static final int MAX_WAITING_ENDS = 100_000;

  protected final Batcher<List<Entry>, Void> appends;
  private final Batcher<Integer, IntFunction<End>> ends;
  private final RetryLoop reading;
  private final Map<Integer, TailState> tails = new ConcurrentHashMap<>();
  private final Counter recordsRead;
  private final int userPartitions;
  private volatile boolean started;

  /** The name begins those of the threads. */
  protected RemoteLog(String name, LogSettings settings, MeterRegistry meters) {
    userPartitions = settings.userPartitions();
    recordsRead =
        Counter.builder("belfry.log.records.read")
            .description("Records that this process read from the log")
            .register(meters);
    appends =
        new Batcher<>(
            name + "-append",
            MAX_BYTES,
            all -> {
              write(all);
              return null;
            });
    ends = new Batcher<>(name + "-ends", MAX_WAITING_ENDS, this::readEnds);
    reading = new RetryLoop(name + "-read", Duration.ofSeconds(1), this::read, this::stopReading);
  }

  /** Like {@link #readEnds}, it is called with an empty list while the log is idle. */
  protected abstract void write(List<List<Entry>> batch) throws Exception;

  protected abstract IntFunction<End> readEnds(List<Integer> partitions) throws Exception;

  /** Moves the open tails forward by one round. The key is the partition. */
  protected abstract void advance(Map<Integer, TailState> open) throws Exception;

  /** Called on the reading thread while no tail is open, and before that thread ends. */
  protected void stopReading() {}

  protected final void startThreads() {
    appends.start();
    ends.start();
    reading.start();
    started = true;
  }

  @Override
  public int userPartitions() {
    return userPartitions;
  }

  @Override
  public CompletableFuture<Void> append(List<Entry> entries) {
    return started ? appends.submit(entries, Entry.bytes(entries)) : refuse("starting");
  }

  @Override
  public CompletableFuture<End> end(int partition) {
    return started
        ? ends.submit(partition, 1).thenApply(found -> found.apply(partition))
        : refuse("starting");
  }

  @Override
  public Tail tail(int partition, Reader reader) {
    var tail = new TailState(partition, reader, recordsRead);
    tails.put(partition, tail);
    reading.wake();
    return () -> {
      tail.close();
      // The partition may have been opened again already.
      tails.remove(partition, tail);
    };
  }

  @Override
  public boolean reachable() {
    return started && reading.failure().isEmpty();
  }

  @Override
  public void close() {
    appends.close();
    ends.close();
    reading.close();
  }

  protected static <T> CompletableFuture<T> refuse(String reason) {
    return CompletableFuture.failedFuture(new RejectedExecutionException(reason));
  }

  private void read() throws Exception {
    Map<Integer, TailState> open = Map.copyOf(tails);
    if (open.isEmpty()) {
      stopReading();
    } else {
      advance(open);
      reading.wake();
    }
  }
}
