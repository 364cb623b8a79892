package io.belfry.server.run.process;

import com.sun.jna.Function;
import com.sun.jna.Platform;
import io.belfry.server.support.Signals;
import java.time.Duration;

/**
 * Catches SIGQUIT, for which the JVM would print a thread dump.
 *
 * <p>The JVM refuses a Java handler for it, and it is not safe to enter Java from a native one. So
 * the handler is the C function {@code alarm}, which is safe there. It gets the signal's number, 3,
 * and sets a timer for that many seconds. A thread sees the timer and cancels it.
 */
final class QuitSignal {
  private static final Duration POLL = Duration.ofMillis(100);

  private QuitSignal() {}

  static void handle(LibC libc, Runnable action) {
    libc.alarm(0);
    libc.signal(Signals.number("QUIT"), Function.getFunction(Platform.C_LIBRARY_NAME, "alarm"));
    PeriodicTask.start(
        "SIGQUIT",
        POLL,
        () -> {
          if (libc.alarm(0) != 0) {
            action.run();
          }
        });
  }
}
