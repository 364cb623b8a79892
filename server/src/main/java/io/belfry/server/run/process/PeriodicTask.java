package io.belfry.server.run.process;

import io.belfry.push.support.Loop;
import java.time.Duration;
import java.util.concurrent.ExecutionException;

/** A {@link Loop} that also retries after an {@link Error}, which must not end {@code run}. */
final class PeriodicTask {
  private PeriodicTask() {}

  static void start(String name, Duration pause, Runnable task) {
    Loop.Step step =
        () -> {
          try {
            task.run();
          } catch (Error failure) {
            throw new ExecutionException(failure);
          }
        };
    new Loop(name, pause, step).start();
  }
}
