package io.belfry.server.run;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.sun.jna.Platform;
import io.belfry.push.support.Failures;
import io.belfry.server.support.Signals;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The watched program. It is handed this process's own input and output, so no byte passes through
 * Belfry, and the signals that this process gets, each of which arrives on a thread of its own.
 */
public final class Program {
  private static final Logger LOG = LoggerFactory.getLogger(Program.class);
  static final List<String> STOP_SIGNALS = List.of("TERM", "INT");
  private static final List<String> OTHER_SIGNALS = List.of("HUP", "USR1", "USR2", "ALRM", "WINCH");

  /** A signal that is sent to each process in turn can end the program before it arrives here. */
  private static final long SIGNAL_LAG_MS = 50;

  /** The same, for when the status shows that somebody has sent a stop signal. */
  private static final long LONG_SIGNAL_LAG_MS = 500;

  private static final long ORPHAN_POLL_MS = 50;

  private final ChildProcess process;
  private final ProcessTree tree;
  private final CountDownLatch askedToStop = new CountDownLatch(1);
  private volatile long askedToStopNanos;
  private volatile boolean ended;

  private Program(ChildProcess process, List<ProcessHandle> unrelated) {
    this.process = process;
    this.tree = new ProcessTree(process, unrelated);
  }

  public static Program start(List<String> command) throws StartException {
    Inheritance caller = Inheritance.read();
    // The slow steps come before the handlers. A Ctrl-C until then ends run, and nothing starts.
    LibC libc = loadLibC();
    List<ProcessHandle> unrelated = ProcessHandle.current().children().toList();
    var started = new CompletableFuture<Program>();
    // Before the start: a signal in between would end this process and orphan the program.
    Consumer<String> relay =
        signal -> {
          if (!Signals.handle(signal, () -> started.join().received(signal))) {
            LOG.debug("This platform does not let SIG{} be passed on", signal);
          }
        };
    STOP_SIGNALS.forEach(relay);
    OTHER_SIGNALS.forEach(relay);
    if (libc != null) {
      QuitSignal.handle(libc, () -> started.join().received("QUIT"));
    }
    ChildProcess process =
        libc == null
            ? JdkProcess.start(command, caller)
            : new PosixSpawn(libc, caller).start(command);
    var program = new Program(process, unrelated);
    started.complete(program);
    return program;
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

  /** After a stop, it also waits for all that the program has started. */
  public Ending awaitEnd() throws InterruptedException {
    int status = process.waitFor();
    ended = true;
    // Ctrl-C and systemd signal both processes, so this one's signal may still be on its way.
    process.flushSignals();
    long lagMs = Ending.byStopSignal(status) ? LONG_SIGNAL_LAG_MS : SIGNAL_LAG_MS;
    if (!askedToStop.await(lagMs, MILLISECONDS)) {
      return new Ending(status, null);
    }
    var ending = new Ending(status, Duration.ofNanos(System.nanoTime() - askedToStopNanos));
    while (stopOrphans()) {
      MILLISECONDS.sleep(ORPHAN_POLL_MS);
    }
    return ending;
  }

  private synchronized boolean stopOrphans() {
    return tree.stopOrphans();
  }

  private synchronized void received(String signal) {
    if (STOP_SIGNALS.contains(signal)) {
      askedToStopNanos = System.nanoTime();
      askedToStop.countDown();
      tree.stop(signal);
    } else if (!ended) {
      tree.signalProgram(signal);
    }
  }
}
