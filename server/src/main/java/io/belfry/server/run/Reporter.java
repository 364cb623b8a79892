package io.belfry.server.run;

import io.belfry.server.run.process.ProcessExit;

/** Tells Belfry of one program's start and end. Owned by the main thread. */
public interface Reporter {
  /** For a program that has nowhere to report to. */
  Reporter NONE =
      new Reporter() {
        @Override
        public Runnable reportStart(long pid) {
          return () -> {};
        }

        @Override
        public void reportExit(ProcessExit exit, String output, StopSignal stop) {}
      };

  /**
   * Reports in the background, and also sends what earlier runs have left in the spool.
   *
   * @return reports progress; any thread may call it
   */
  Runnable reportStart(long pid);

  /**
   * Returns when the end has been reported or spooled. For a program that could not start, this is
   * the only call.
   *
   * @param output the program's last lines, or empty
   * @param stop ends the wait that {@code --linger} asks for
   */
  void reportExit(ProcessExit exit, String output, StopSignal stop) throws InterruptedException;
}
