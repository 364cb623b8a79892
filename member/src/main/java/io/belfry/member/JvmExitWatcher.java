package io.belfry.member;

import java.lang.Thread.UncaughtExceptionHandler;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Notices the ways in which a JVM ends without a call that ends its member.
 *
 * <p>A shutdown hook also runs after {@code System.exit(1)} and after {@code main} has thrown, so
 * running is no sign of a clean stop. A hook is not given the cause, but the thread that runs the
 * hooks is named after the signal, if there was one. No signal handler is replaced, and on a JVM
 * that names its threads otherwise a stop counts as a death, never the reverse.
 */
final class JvmExitWatcher {
  private static final Set<String> STOP_THREADS = Set.of("SIGTERM handler", "SIGINT handler");

  private final Thread hook;
  private final Consumer<String> onEnd;
  private volatile Runnable restoreHandler = () -> {};

  /** The listener gets the reason as text, and may be called more than once. */
  JvmExitWatcher(Consumer<String> onEnd) {
    this.onEnd = onEnd;
    this.hook = new Thread(this::onShutdown, "belfry-member exit");
  }

  /** Whether the JVM is shutting down because of SIGTERM or SIGINT. */
  static boolean isStoppingOnSignal() {
    for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
      if (Arrays.stream(thread.getValue()).anyMatch(JvmExitWatcher::runsHooks)) {
        return STOP_THREADS.contains(thread.getKey().getName());
      }
    }
    return false;
  }

  void watch() {
    try {
      Runtime.getRuntime().addShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      onShutdown();
    }
    // Other threads can keep a JVM alive, and useless, after main has thrown. Any other thread may
    // belong to a pool, which replaces it.
    Thread caller = Thread.currentThread();
    if (caller.getName().equals("main")) {
      UncaughtExceptionHandler previous = caller.getUncaughtExceptionHandler();
      UncaughtExceptionHandler handler =
          (thread, thrown) -> {
            try {
              // The message is left out: it may hold anything, and records are public.
              onEnd.accept("uncaught " + thrown.getClass().getName());
            } finally {
              previous.uncaughtException(thread, thrown);
            }
          };
      caller.setUncaughtExceptionHandler(handler);
      restoreHandler =
          () -> {
            if (handler.equals(caller.getUncaughtExceptionHandler())) {
              caller.setUncaughtExceptionHandler(previous);
            }
          };
    }
  }

  void unwatch() {
    restoreHandler.run();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook runs, and finds the member ended.
    }
  }

  private void onShutdown() {
    onEnd.accept("exited without leave()");
  }

  private static boolean runsHooks(StackTraceElement frame) {
    return frame.getClassName().equals("java.lang.Shutdown")
        && frame.getMethodName().equals("runHooks");
  }
}
