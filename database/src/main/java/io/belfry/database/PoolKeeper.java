package io.belfry.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a pool open: its thread opens one, probes it, and replaces it after a failure. So a start,
 * an outage and a restored backup take one path. Only that thread writes the fields.
 */
final class PoolKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Database.class);
  private static final Duration PROBE_EVERY = Duration.ofSeconds(1);
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);

  private final Connector connector;
  private final Schema schema;
  private final int size;
  private final Thread thread = new Thread(this::run, "database");
  private final CountDownLatch firstAttempt = new CountDownLatch(1);
  private final CountDownLatch closing = new CountDownLatch(1);

  private volatile @Nullable ConnectionPool pool;
  private volatile @Nullable DatabaseUnavailableException failure;

  PoolKeeper(Connector connector, Schema schema, int size) {
    this.connector = connector;
    this.schema = schema;
    this.size = size;
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  boolean isOpen() {
    return pool != null;
  }

  Optional<DatabaseUnavailableException> failure() {
    return Optional.ofNullable(failure);
  }

  /** Waits only for the first attempt to open one. */
  ConnectionPool pool(Duration wait) throws InterruptedException {
    boolean attempted = firstAttempt.await(wait.toMillis(), MILLISECONDS);
    ConnectionPool open = pool;
    if (attempted && open != null) {
      return open;
    }
    throw failure()
        .orElseGet(() -> new DatabaseUnavailableException(connector, "it is not open yet", ""));
  }

  private void run() {
    try {
      do {
        attempt();
        firstAttempt.countDown();
      } while (!closing.await(PROBE_EVERY.toMillis(), MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      closePool();
    }
  }

  private void attempt() {
    try {
      ConnectionPool open = pool;
      if (open == null || !open.schemaIsCurrent()) {
        closePool();
        pool = new ConnectionPool(connector, schema, size);
      }
      if (failure != null) {
        failure = null;
        LOG.info("The database ({}) works again", connector);
      }
    } catch (DatabaseUnavailableException e) {
      fail(e);
    } catch (SQLException | IOException | RuntimeException | LinkageError e) {
      // If this thread died, the process would end, and alerts with it.
      fail(SqlFailure.of(e, connector.dialect()).toException(connector, e));
    }
  }

  private void fail(DatabaseUnavailableException next) {
    if (!failure().map(Throwable::getMessage).equals(Optional.ofNullable(next.getMessage()))) {
      LOG.warn("{}. Belfry keeps trying", next.withDetail());
    }
    failure = next;
    closePool();
  }

  private void closePool() {
    ConnectionPool open = pool;
    pool = null;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public void close() {
    closing.countDown();
    try {
      thread.join(CLOSE_WAIT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
