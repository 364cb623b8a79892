package io.belfry.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.ServiceConfigurationError;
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
  private static final int MOST_PROBES_SKIPPED = 20;
  private static final Duration OPENS_WITHIN = Duration.ofMinutes(1);
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(2);

  private final Connector connector;
  private final Schema schema;
  private final int size;
  private final Thread thread = new Thread(this::run, "database");
  private final CountDownLatch firstAttempt = new CountDownLatch(1);
  private final CountDownLatch closing = new CountDownLatch(1);

  /** How many attempts in a row failed for a reason that needs a person. */
  private int refusals;

  private volatile @Nullable Long openingSince;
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
    Long since = openingSince;
    if (since != null && System.nanoTime() - since > OPENS_WITHIN.toNanos()) {
      String reason = "its migration has not finished. It may be waiting for a lock";
      return Optional.of(new DatabaseUnavailableException(connector, reason, ""));
    }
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
      } while (!closing.await(PROBE_EVERY.toMillis() * (1 + refusals), MILLISECONDS));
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
        pool = openPool();
      }
      refusals = 0;
      if (failure != null) {
        failure = null;
        LOG.info("The database ({}) works again", connector);
      }
    } catch (DatabaseUnavailableException e) {
      fail(e, true);
    } catch (SQLException
        | IOException
        | RuntimeException
        | LinkageError
        | ServiceConfigurationError e) {
      // If this thread died, the process would end, and alerts with it.
      SqlFailure kind = SqlFailure.of(e, connector.dialect());
      fail(kind.toException(connector, e), !kind.passes());
    }
  }

  private ConnectionPool openPool() throws SQLException, IOException {
    openingSince = System.nanoTime();
    try {
      return new ConnectionPool(connector, schema, size);
    } finally {
      openingSince = null;
    }
  }

  private void fail(DatabaseUnavailableException next, boolean refusal) {
    // A wrong password or a failing migration each second would fill the server's log.
    refusals = refusal ? Math.min(refusals + 1, MOST_PROBES_SKIPPED) : 0;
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
