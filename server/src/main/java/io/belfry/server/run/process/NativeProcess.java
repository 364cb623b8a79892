package io.belfry.server.run.process;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.jna.Native;
import com.sun.jna.ptr.IntByReference;
import io.belfry.server.support.Signals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * A program on Linux, started through the C library. This process adopts the program's orphans, so
 * a stop can find them, and collects them when they end, as a container's first process must.
 */
record NativeProcess(LibC libc, long pid, List<OutputRelay> relays) implements ChildProcess {
  static NativeProcess start(
      LibC libc, List<String> command, InheritedState caller, @Nullable OutputTail tail)
      throws StartException {
    List<OutputRelay> relays = new ArrayList<>();
    Map<Integer, Integer> writeEnds = new HashMap<>();
    for (int output : List.of(OutputTarget.STDOUT, OutputTarget.STDERR)) {
      if (tail == null || !caller.descriptors().contains(output)) {
        continue;
      }
      Integer shared = writeEnds.get(OutputTarget.STDOUT);
      if (shared != null && OutputTarget.areOneFile()) {
        writeEnds.put(output, shared);
        continue;
      }
      int[] ends = new int[2];
      if (libc.pipe(ends) != 0) {
        throw new StartException(
            InheritedState.toText(libc.strerror(Native.getLastError())), false);
      }
      relays.add(new NativeRelay(libc, ends[0], new OutputTarget(output), tail));
      writeEnds.put(output, ends[1]);
    }
    long pid = new PosixSpawn(libc, caller, writeEnds).start(command);
    Set.copyOf(writeEnds.values()).forEach(libc::close);
    return new NativeProcess(libc, pid, relays);
  }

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
