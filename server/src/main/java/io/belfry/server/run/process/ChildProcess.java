package io.belfry.server.run.process;

import java.util.List;

/** The operations on a started program that differ by platform. */
sealed interface ChildProcess permits NativeProcess, JdkProcess {
  long pid();

  /** One for each pipe that the program writes to. None has been started. */
  List<OutputRelay> relays();

  /** Returns the status as a shell gives it: 128 plus the number of a fatal signal. */
  int waitFor() throws InterruptedException;

  /** Sends a signal such as {@code TERM} to any process. One that is gone is no error. */
  void send(String signal, long pid);

  /** Waits until the signals sent to this process have reached the JVM, where that is cheap. */
  default void flushSignals() throws InterruptedException {}
}
