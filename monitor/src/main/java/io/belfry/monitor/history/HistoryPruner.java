package io.belfry.monitor.history;

import io.belfry.database.DatabaseUnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes what is older than {@code history.keep}, a little at a time, so that no other write waits
 * for long. Owned by the monitor's thread, which never waits for it.
 */
public final class HistoryPruner {
  private static final Logger LOG = LoggerFactory.getLogger(HistoryPruner.class);
  private static final int BATCH = 500;
  private static final Duration EVERY = Duration.ofMinutes(1);

  private final HistoryStore store;
  private final long everyNanos;
  private CompletableFuture<Integer> removed = CompletableFuture.completedFuture(BATCH);
  private long lastNanoTime;

  public HistoryPruner(HistoryStore store) {
    this.store = store;
    everyNanos = (store.keep().compareTo(EVERY) < 0 ? store.keep() : EVERY).toNanos();
  }

  public void pruneIfDue(Instant now) {
    if (removed.isDone()
        && (removed.join() == BATCH || System.nanoTime() - lastNanoTime >= everyNanos)) {
      lastNanoTime = System.nanoTime();
      removed = store.prune(now, BATCH).exceptionally(HistoryPruner::failed);
    }
  }

  private static int failed(Throwable failure) {
    if (!(failure.getCause() instanceof DatabaseUnavailableException)) {
      LOG.error("The history cannot be pruned", failure);
    }
    return 0;
  }
}
