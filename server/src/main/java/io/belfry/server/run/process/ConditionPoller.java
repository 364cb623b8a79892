package io.belfry.server.run.process;

import io.belfry.push.support.Loop;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;

/** A {@link Loop} that also retries after an {@link Error}, which must not end {@code run}. */
final class ConditionPoller {
  private ConditionPoller() {}

  /** Runs {@code action} each time that it finds {@code condition} true. */
  static void start(String name, Duration pause, BooleanSupplier condition, Runnable action) {
    Loop.Step step =
        () -> {
          try {
            if (condition.getAsBoolean()) {
              action.run();
            }
          } catch (Error failure) {
            throw new ExecutionException(failure);
          }
        };
    new Loop(name, pause, step).start();
  }
}
