package io.belfry.push.gateway;

import static io.belfry.testkit.Child.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.RawClient;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Each event loop asks for older gateways in its periodic task, which is where these throw. */
class EventLoopFailureTest {
  @Test
  void anExceptionClosesTheLoopsConnectionsAndTheyResumeWithNoLoss() throws Exception {
    try (var fixture = new GatewayFixture()) {
      RawClient alice = fixture.connect("alice");
      fixture.onTick =
          () -> {
            if (fixture.gateway.connections() > 0) {
              throw new IllegalStateException("a test's own failure");
            }
          };

      assertThat(alice.rest()).allMatch(frame -> frame.path("type").asString().equals("ping"));
      fixture.onTick = () -> {};
      fixture.send("alice", 1);
      assertThat(fixture.resume("alice", alice.cursor()).data(1)).containsExactly("1");
      assertThat(fixture.gateway.ready()).isTrue();
    }
  }

  @Test
  void anErrorGoesToTheHandlerThatEndsTheProcess() throws Exception {
    var handled = new AtomicReference<Throwable>();
    var error = new LinkageError("a test's own failure");
    try (var fixture = new GatewayFixture()) {
      fixture.onTick =
          () -> {
            Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> handled.set(e));
            throw error;
          };

      await().atMost(PATIENCE).until(() -> error.equals(handled.get()));
      assertThat(fixture.gateway.ready()).isFalse();
    }
  }
}
