package io.belfry.server.run.process;

import io.belfry.push.support.RetryLoop;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;

/** A {@link RetryLoop} that also retries an {@link Error}, which must not end {@code run}. */
final class ConditionPoller {
  private ConditionPoller() {}

  /** Runs {@code action} each time that it finds {@code condition} true. */
  static void start(String name, Duration pause, BooleanSupplier condition, Runnable action) {
    RetryLoop.Step step =
        () -> {
          try {
            if (condition.getAsBoolean()) {
              action.run();
            }
          } catch (Error failure) {
            throw new ExecutionException(failure);
          }
        };
    new RetryLoop(name, pause, step).start();
  }
}
