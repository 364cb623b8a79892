package io.belfry.server.run.process;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.jna.Native;
import com.sun.jna.ptr.IntByReference;
import io.belfry.server.support.Signals;
import java.util.concurrent.CountDownLatch;

/**
 * A program on Linux, started through the C library. This process adopts the program's orphans, so
 * a stop can find them, and collects them when they end, as a container's first process must.
 */
record NativeProcess(LibC libc, long pid) implements ChildProcess {
  @Override
  public int waitFor() {
    var status = new IntByReference();
    int ended;
    while ((ended = libc.waitpid(-1, status, 0)) != pid) {
      if (ended < 0 && Native.getLastError() != LibC.EINTR) {
        throw new IllegalStateException("waitpid: " + libc.strerror(Native.getLastError()));
      }
    }
    int signal = status.getValue() & 0x7f;
    return signal == 0 ? (status.getValue() >> 8) & 0xff : ProcessExit.BY_SIGNAL + signal;
  }

  @Override
  public void send(String signal, long target) {
    libc.kill(Math.toIntExact(target), Signals.number(signal));
  }

  /** Waits for its own SIGURG, which comes after any stop signal because its number is higher. */
  @Override
  public void flushSignals() throws InterruptedException {
    var arrived = new CountDownLatch(1);
    Signals.handle("URG", arrived::countDown);
    send("URG", ProcessHandle.current().pid());
    // It never arrives if the caller has blocked it.
    var unused = arrived.await(2, SECONDS);
  }
}
