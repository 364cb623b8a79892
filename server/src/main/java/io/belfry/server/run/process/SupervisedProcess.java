package io.belfry.server.run.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.sun.jna.Function;
import com.sun.jna.Platform;
import io.belfry.push.support.Failures;
import io.belfry.server.support.Signals;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The watched program. It inherits this process's input and output, so no byte passes through
 * Belfry unless there is an {@link OutputTail}. This process's signals are forwarded to it; each
 * one arrives on a thread of its own.
 */
public final class SupervisedProcess {
  private static final Logger LOG = LoggerFactory.getLogger(SupervisedProcess.class);
  private static final List<String> FORWARDED_SIGNALS =
      List.of("TERM", "INT", "HUP", "USR1", "USR2", "ALRM", "WINCH");

  /** A signal that is sent to both processes can end the program before it arrives here. */
  private static final long SIGNAL_LAG_MS = 50;

  /** The same, for when the status shows that somebody has sent a stop signal. */
  private static final long LONG_SIGNAL_LAG_MS = 500;

  /** How long a reader that takes no output may delay the report of the end. */
  private static final Duration OUTPUT_WAIT = Duration.ofSeconds(1);

  private static final long ORPHAN_POLL_MS = 50;
  private static final Duration QUIT_POLL = Duration.ofMillis(100);

  private final ChildProcess process;
  private final ProcessTree tree;
  private final CountDownLatch stopRequested = new CountDownLatch(1);
  private volatile long stopRequestedNanos;
  private volatile boolean exited;

  private SupervisedProcess(ChildProcess process, List<ProcessHandle> unrelated) {
    this.process = process;
    this.tree = new ProcessTree(process, unrelated);
  }

  public static SupervisedProcess start(List<String> command, @Nullable OutputTail tail)
      throws StartException {
    InheritedState caller = InheritedState.read();
    // The slow steps come before the handlers. A Ctrl-C until then ends run, and nothing starts.
    LibC libc = loadLibC();
    List<ProcessHandle> unrelated = ProcessHandle.current().children().toList();
    var started = new CompletableFuture<SupervisedProcess>();
    // Before the start: a signal in between would end this process and orphan the program.
    for (String signal : FORWARDED_SIGNALS) {
      if (!Signals.handle(signal, () -> started.join().onSignal(signal))) {
        LOG.debug("This platform does not let SIG{} be passed on", signal);
      }
    }
    if (libc != null) {
      handleQuit(libc, () -> started.join().onSignal("QUIT"));
    }
    ChildProcess process =
        libc == null
            ? JdkProcess.start(command, caller, tail)
            : NativeProcess.start(libc, command, caller, tail);
    process.relays().forEach(OutputRelay::start);
    var program = new SupervisedProcess(process, unrelated);
    started.complete(program);
    return program;
  }

  /**
   * Catches SIGQUIT, for which the JVM would print a thread dump. The JVM refuses a Java handler
   * for it, and it is not safe to enter Java from a native one. So the handler is the C function
   * {@code alarm}, which is safe there. It gets the signal's number, 3, and sets a timer for that
   * many seconds. A thread sees the timer and cancels it.
   */
  private static void handleQuit(LibC libc, Runnable action) {
    libc.alarm(0);
    libc.signal(Signals.number("QUIT"), Function.getFunction(Platform.C_LIBRARY_NAME, "alarm"));
    ConditionPoller.start("SIGQUIT", QUIT_POLL, () -> libc.alarm(0) != 0, action);
  }

  private static @Nullable LibC loadLibC() {
    try {
      return Platform.isLinux() ? LibC.load() : null;
    } catch (LinkageError unavailable) {
      LOG.warn(
          "Native code did not load ({}), so the program gets Java's signal mask and only three"
              + " file descriptors. Name a writable folder that allows execution, with"
              + " BELFRY_JAVA_OPTS=-Djna.tmpdir=FOLDER",
          Failures.describe(unavailable));
      return null;
    }
  }

  public long pid() {
    return process.pid();
  }

  /**
   * After a stop, it also waits for all that the program has started. The tail is then complete,
   * though a slow reader may not have all of the output yet.
   */
  public ProcessExit awaitExit() throws InterruptedException {
    ProcessExit exit = awaitProcesses();
    for (OutputRelay relay : process.relays()) {
      relay.finish();
    }
    awaitOutput(OUTPUT_WAIT);
    // The program could not see that a write failed, so its 0 would hide a file that is cut short.
    return exit.status() == 0 && process.relays().stream().anyMatch(OutputRelay::lostOutput)
        ? new ProcessExit(1, exit.sinceStopSignal())
        : exit;
  }

  /** After {@link #awaitExit}: returns whether all output has been passed on within that time. */
  public boolean awaitOutput(Duration timeout) throws InterruptedException {
    boolean done = true;
    for (OutputRelay relay : process.relays()) {
      done &= relay.await(timeout);
    }
    return done;
  }

  private ProcessExit awaitProcesses() throws InterruptedException {
    int status = process.waitFor();
    exited = true;
    // Ctrl-C and systemd signal both processes, so this one's signal may still be on its way.
    process.flushSignals();
    long lagMs = ProcessExit.isStopSignalStatus(status) ? LONG_SIGNAL_LAG_MS : SIGNAL_LAG_MS;
    if (!stopRequested.await(lagMs, MILLISECONDS)) {
      return new ProcessExit(status, null);
    }
    var exit = new ProcessExit(status, Duration.ofNanos(System.nanoTime() - stopRequestedNanos));
    while (stopOrphans()) {
      MILLISECONDS.sleep(ORPHAN_POLL_MS);
    }
    return exit;
  }

  private synchronized boolean stopOrphans() {
    return tree.stopOrphans();
  }

  private synchronized void onSignal(String signal) {
    if (Signals.STOP.contains(signal)) {
      stopRequestedNanos = System.nanoTime();
      stopRequested.countDown();
      tree.stop(signal);
    } else if (!exited) {
      tree.signalProgram(signal);
    }
  }
}
