package io.belfry.client;

import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Delayed;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A scheduler with its own clock. Tasks run on the test's thread, and only in {@link #advance}. */
final class FakeScheduler extends ScheduledThreadPoolExecutor {
  private final Queue<Task> tasks = new PriorityQueue<>();
  private long nowNanos;
  private long nextSequence;

  FakeScheduler() {
    super(0);
  }

  long nanoTime() {
    return nowNanos;
  }

  /** Moves the clock, and runs each task when it is due. */
  void advance(Duration time) {
    long end = nowNanos + time.toNanos();
    while (!tasks.isEmpty() && tasks.peek().dueNanos <= end) {
      Task task = tasks.remove();
      nowNanos = task.dueNanos;
      task.run();
    }
    nowNanos = end;
  }

  boolean isIdle() {
    return tasks.stream().allMatch(Task::isCancelled);
  }

  @Override
  public void execute(Runnable work) {
    tasks.add(new Task(work, nowNanos));
  }

  @Override
  public ScheduledFuture<?> schedule(Runnable work, long delay, TimeUnit unit) {
    Task task = new Task(work, nowNanos + unit.toNanos(delay));
    tasks.add(task);
    return task;
  }

  private final class Task extends FutureTask<Void> implements ScheduledFuture<Void> {
    final long dueNanos;
    final long sequence = nextSequence++;

    Task(Runnable work, long dueNanos) {
      super(work, null);
      this.dueNanos = dueNanos;
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(dueNanos - nowNanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return Comparator.<Task>comparingLong(task -> task.dueNanos)
          .thenComparingLong(task -> task.sequence)
          .compare(this, (Task) other);
    }
  }
}
