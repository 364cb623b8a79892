package io.belfry.monitor.history;

import io.belfry.database.DatabaseUnavailableException;
import io.belfry.monitor.decide.history.HistoryBatch;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a batch until the database has it, and never waits. Owned by the monitor's thread. */
public final class HistoryWriter {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryWriter.class);
  private static final Duration RETRY_EVERY = Duration.ofSeconds(1);

  private record Attempt(
      HistoryBatch batch, CompletableFuture<@Nullable Throwable> failure, long nanoTime) {}

  private final HistoryStore store;
  private final Runnable wake;
  private @Nullable Attempt attempt;
  private boolean logged;

  /** Calls {@code wake}, on another thread, when an attempt has ended. */
  public HistoryWriter(HistoryStore store, Runnable wake) {
    this.store = store;
    this.wake = wake;
  }

  public void start(HistoryBatch batch) {
    CompletableFuture<@Nullable Throwable> failure =
        store.write(batch).<@Nullable Throwable>handle((count, thrown) -> thrown);
    attempt = new Attempt(batch, failure, System.nanoTime());
    var unused = failure.thenRun(wake);
  }

  /** True once for each batch, when it is written. Until then, a call repeats a failed attempt. */
  public boolean takeWritten() {
    if (attempt == null || !attempt.failure.isDone()) {
      return false;
    }
    Throwable failure = attempt.failure.join();
    // With nowhere to keep a history, a backlog would only fill ZooKeeper and then page.
    if (failure == null || store.database().lacking()) {
      attempt = null;
      logged = false;
      return true;
    }
    // The database reports its own absence.
    if (!logged && !(failure.getCause() instanceof DatabaseUnavailableException)) {
      LOG.error("The history cannot be written, and waits", failure);
      logged = true;
    }
    if (System.nanoTime() - attempt.nanoTime >= RETRY_EVERY.toNanos()) {
      start(attempt.batch);
    }
    return false;
  }
}
