package io.belfry.push.support;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Takes requests from any thread, and serves all that are waiting with one blocking call on its own
 * thread. The busier a store is, the larger its batches get. While idle it makes the call with no
 * requests, as a heartbeat.
 *
 * @param <Q> a request
 * @param <R> the result that a whole batch shares
 */
public final class Batcher<Q, R> implements AutoCloseable {
  /** Serves requests in the order in which they came. */
  public interface Work<Q, R> {
    @Nullable R run(List<Q> requests) throws Exception;
  }

  private record Job<Q, R>(Q request, CompletableFuture<R> result) {}

  private static final Duration HEARTBEAT = Duration.ofMillis(500);

  private final long capacity;
  private final Work<Q, R> work;
  private final RetryLoop loop;
  private List<Job<Q, R>> waiting = new ArrayList<>();
  private long waitingWeight;
  private boolean closed;

  /**
   * @param capacity once this much weight is waiting, further requests fail at once
   */
  public Batcher(String name, long capacity, Work<Q, R> work) {
    this.capacity = capacity;
    this.work = work;
    loop = new RetryLoop(name, HEARTBEAT, this::serve);
  }

  public void start() {
    loop.start();
  }

  public CompletableFuture<R> submit(Q request, long weight) {
    var job = new Job<Q, R>(request, new CompletableFuture<>());
    synchronized (this) {
      if (closed || waitingWeight >= capacity) {
        return CompletableFuture.failedFuture(
            new RejectedExecutionException(closed ? "stopping" : "the store is not keeping up"));
      }
      waiting.add(job);
      waitingWeight += weight;
    }
    loop.wake();
    return job.result();
  }

  /** Whether the latest call succeeded. */
  public boolean working() {
    return loop.failure().isEmpty();
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    loop.close();
    fail(take(), new RejectedExecutionException("stopping"));
  }

  private void serve() throws Exception {
    List<Job<Q, R>> batch = take();
    try {
      R result = work.run(batch.stream().map(Job::request).toList());
      batch.forEach(job -> job.result().complete(result));
    } catch (Exception | OutOfMemoryError e) {
      fail(batch, e);
      // These have waited through one time-out already, and would most likely time out too.
      fail(take(), e);
      throw e;
    } catch (Error fatal) {
      // The loop ends, so nobody would serve a later request.
      synchronized (this) {
        closed = true;
      }
      fail(batch, fatal);
      fail(take(), fatal);
      throw fatal;
    }
  }

  private synchronized List<Job<Q, R>> take() {
    List<Job<Q, R>> batch = waiting;
    waiting = new ArrayList<>();
    waitingWeight = 0;
    return batch;
  }

  private void fail(List<Job<Q, R>> jobs, Throwable cause) {
    jobs.forEach(job -> job.result().completeExceptionally(cause));
  }
}
