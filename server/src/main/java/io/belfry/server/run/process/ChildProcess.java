package io.belfry.server.run.process;

/** The operations on a started program that differ by platform. */
sealed interface ChildProcess permits NativeProcess, JdkProcess {
  long pid();

  /** Returns the status as a shell gives it: 128 plus the number of a fatal signal. */
  int waitFor() throws InterruptedException;

  /** Sends a signal such as {@code TERM} to any process. One that is gone is no error. */
  void send(String signal, long pid);

  /** Returns once the signals that this process has been sent so far have reached the JVM. */
  void flushSignals() throws InterruptedException;
}
