package io.belfry.push.support;

import static io.belfry.push.support.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class RetryLoopTest {
  @Test
  void anErrorShowsAsAFailureAndReachesTheUncaughtExceptionHandler() {
    var uncaught = new AtomicReference<Throwable>();
    RetryLoop.Step step =
        () -> {
          Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> uncaught.set(e));
          throw new StackOverflowError();
        };
    try (var loop = new RetryLoop("test", Duration.ZERO, step)) {
      loop.start();

      eventually().until(() -> uncaught.get() instanceof StackOverflowError);
      assertThat(loop.failure()).isPresent();
    }
  }

  @Test
  void outlivesAStrayInterruptAndALackOfMemory() {
    var steps = new AtomicInteger();
    RetryLoop.Step step =
        () -> {
          int number = steps.incrementAndGet();
          if (number == 1) {
            Thread.currentThread().interrupt();
          } else if (number == 2) {
            throw new OutOfMemoryError("Direct buffer memory");
          }
        };
    try (var loop = new RetryLoop("test", Duration.ofMillis(1), step)) {
      loop.start();

      eventually().until(() -> steps.get() > 2 && loop.failure().isEmpty());
    }
  }
}
