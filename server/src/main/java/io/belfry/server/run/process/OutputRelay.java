package io.belfry.server.run.process;

import java.time.Duration;

/**
 * Copies one of the program's pipes to this process's output and to the tail, on a thread of its
 * own. It reads only once it has written, so a slow reader slows the program.
 */
abstract sealed class OutputRelay permits NativeRelay, JdkRelay {
  final OutputTarget target;
  final OutputTail tail;
  private final Thread thread = new Thread(this::copy, "output-relay");

  OutputRelay(OutputTarget target, OutputTail tail) {
    this.target = target;
    this.tail = tail;
  }

  /**
   * The thread's work. If the reader goes, it closes the pipe, so that the program gets SIGPIPE.
   */
  abstract void copy();

  /**
   * Call it once the program has ended. It adds to the tail what is left in the pipe. It waits
   * neither for the reader, nor for a daemon that still has the pipe open.
   */
  abstract void finish() throws InterruptedException;

  final void start() {
    thread.setDaemon(true);
    thread.start();
  }

  /** After {@link #finish}: returns whether all has been passed on within that time. */
  boolean await(Duration timeout) throws InterruptedException {
    thread.join(timeout.toMillis());
    return !thread.isAlive();
  }

  final boolean lostOutput() {
    return target.lostOutput();
  }
}
