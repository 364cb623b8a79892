package io.belfry.server.run.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ConditionPollerTest {
  @Test
  void goesOnAfterAnError() throws InterruptedException {
    var calls = new CountDownLatch(3);
    ConditionPoller.start(
        "test",
        Duration.ofMillis(1),
        () -> true,
        () -> {
          calls.countDown();
          if (calls.getCount() > 0) {
            throw new StackOverflowError();
          }
          LockSupport.park();
        });

    assertThat(calls.await(90, TimeUnit.SECONDS)).isTrue();
  }
}
