package io.belfry.push.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread that repeats one blocking step, also after an exception, and logs only when an outage
 * begins, changes its cause and ends. It owns whatever state the step uses.
 *
 * <p>An {@link Error} other than a lack of memory is not retried. It stays as the loop's failure
 * and goes to the uncaught-exception handler, which ends a server.
 */
public final class RetryLoop implements AutoCloseable {
  /** One round of work. */
  public interface Step {
    void run() throws Exception;
  }

  private static final Logger LOG = LoggerFactory.getLogger(RetryLoop.class);
  private static final long RETRY_MILLIS = 500;
  private static final long FINISH_MILLIS = 2000;
  private static final long RELOG_NANOS = Duration.ofSeconds(10).toNanos();

  private final Thread thread;
  private final Semaphore wakeUps = new Semaphore(0);
  private volatile boolean closed;
  private volatile @Nullable Throwable failure;
  private String loggedReason = "";
  private long loggedAt;

  /**
   * @param name names the thread, and the work in the log
   * @param pause the time between steps, unless {@link #wake} cuts it short
   */
  public RetryLoop(String name, Duration pause, Step step) {
    this(name, pause, step, () -> {});
  }

  /** With {@code cleanUp} run on the loop's thread after the last step. */
  public RetryLoop(String name, Duration pause, Step step, Runnable cleanUp) {
    thread = new Thread(() -> run(step, pause.toMillis(), cleanUp), name);
    thread.setDaemon(true);
  }

  public void start() {
    thread.start();
  }

  /** Makes sure that a step begins after this call, without a pause. */
  public void wake() {
    if (wakeUps.availablePermits() == 0) {
      wakeUps.release();
    }
  }

  /** Why the latest step failed, if it did. */
  public Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  /** Lets the step under way finish, and interrupts it if that takes long. */
  @Override
  public void close() {
    closed = true;
    wake();
    try {
      thread.join(FINISH_MILLIS);
      thread.interrupt();
      thread.join(FINISH_MILLIS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void run(Step step, long pauseMillis, Runnable cleanUp) {
    try {
      while (!closed) {
        attempt(step);
        pause(failure == null ? pauseMillis : RETRY_MILLIS);
      }
    } catch (RuntimeException | Error fatal) {
      failure = fatal;
      throw fatal;
    }
    Thread.interrupted();
    try {
      cleanUp.run();
    } catch (RuntimeException e) {
      LOG.warn("{} did not stop cleanly: {}", thread.getName(), Failures.describe(e));
    }
  }

  private void pause(long millis) {
    try {
      if (!closed && wakeUps.tryAcquire(millis, MILLISECONDS)) {
        wakeUps.drainPermits();
      }
    } catch (InterruptedException ignored) {
      // Only `closed` ends the loop: a library may also leave the thread interrupted.
    }
  }

  private void attempt(Step step) {
    try {
      step.run();
      if (failure != null) {
        LOG.info("{} works again", thread.getName());
        failure = null;
      }
    } catch (Exception | OutOfMemoryError e) {
      // Direct memory can run out and come back.
      if (!closed) {
        log(e);
      }
      failure = e;
    }
  }

  private void log(Throwable cause) {
    String reason = Failures.describe(cause);
    long now = System.nanoTime();
    if (failure == null || (!reason.equals(loggedReason) && now - loggedAt >= RELOG_NANOS)) {
      loggedReason = reason;
      loggedAt = now;
      LOG.warn("{} failed, and keeps trying: {}", thread.getName(), reason);
      // Not the throwable itself, whose messages may quote a password.
      LOG.debug("It failed at {}", List.of(Failures.rootCause(cause).getStackTrace()));
    }
  }
}
