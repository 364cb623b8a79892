package io.belfry.server.run;

import io.belfry.member.PendingFarewell;
import io.belfry.push.support.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a spool, oldest first: on a thread while {@code run} lives, and then in a detached process.
 * One sender at a time locks the spool, so that many jobs which end in an outage cost one process
 * and not one each.
 *
 * <p>Keep each subclass's name, package and {@code main}: a {@code run} that began before the jar
 * was upgraded starts it by name, from the new jar.
 */
abstract sealed class SpoolSender permits FarewellSender, ReportSender {
  /** One try at each file, which deletes those that need no other. */
  interface Pass {
    /** Returns whether none is left. */
    boolean sendEach(List<Path> files) throws IOException, InterruptedException;
  }

  private static final Logger LOG = LoggerFactory.getLogger(SpoolSender.class);
  private static final long LOCK_RETRY_MS = 500;

  /** How long a run waits for older ends to be sent, once its own has been taken. */
  private static final long SPOOL_WAIT_MS = 3000;

  private static final String CONNECTION_PROPERTIES =
      "((zookeeper|java\\.security|java\\.net|javax|https?)\\.|socksProxy).*";

  private final Spool spool;
  private @Nullable Thread thread;

  SpoolSender(Spool spool) {
    this.spool = spool;
  }

  /** Connects, and returns what {@link #repeat} does. */
  abstract List<Path> sendUntilIdle(Duration idleLimit) throws IOException, InterruptedException;

  /** What the detached process takes after the spool's folder. */
  List<String> detachedArguments() {
    return List.of();
  }

  /** The system properties that it needs besides those of the connection. */
  Map<String, String> detachedProperties() {
    return Map.of();
  }

  /** Sends on a thread, unless that still runs, until the spool is empty. */
  final synchronized void startThread() {
    if (thread == null || !thread.isAlive()) {
      thread = new Thread(this::sendUntilEmpty, "spool-sender");
      thread.setDaemon(true);
      thread.start();
    }
  }

  /**
   * Before {@code run} exits: leaves what is still in the spool to a detached process.
   *
   * @param reachable whether the destination answers, so that this process should first try itself
   */
  final synchronized void finish(boolean reachable) throws InterruptedException {
    if (reachable) {
      startThread();
    }
    if (thread != null) {
      if (reachable) {
        thread.join(SPOOL_WAIT_MS);
      }
      // The thread must release the spool's lock before another process can take it.
      thread.interrupt();
      thread.join(SPOOL_WAIT_MS);
    }
    try {
      if (!spool.list().isEmpty()) {
        startDetached();
      }
    } catch (IOException failure) {
      LOG.warn("Cannot send the ends in {}: {}", spool.folder(), Failures.describe(failure));
    }
  }

  /** The work of the detached process. It writes one line when it has the lock. */
  final void sendAndExit() throws IOException, InterruptedException {
    send(PendingFarewell.RETRY_LIMIT, System.out::println);
    System.exit(0);
  }

  /**
   * Returns when the spool is empty, another sender has its lock, or nothing in it has changed for
   * as long as {@code idleLimit}.
   *
   * @return whether the spool is empty
   */
  final boolean send(Duration idleLimit, Runnable onLocked)
      throws IOException, InterruptedException {
    List<Path> unsent = List.of();
    // A run that finds the lock taken relies on its holder, so list again after releasing it.
    while (!unsent.containsAll(spool.list())) {
      try (FileChannel lock = spool.openLock()) {
        if (lock.tryLock() == null) {
          return false;
        }
        onLocked.run();
        unsent = sendUntilIdle(idleLimit);
      }
    }
    return unsent.isEmpty();
  }

  /** Returns the files that are left when there are none, or none has changed for that long. */
  final List<Path> repeat(Pass pass, Duration retryPause, Duration idleLimit)
      throws IOException, InterruptedException {
    List<Path> files = spool.list();
    long changedNanos = System.nanoTime();
    while (!files.isEmpty() && System.nanoTime() - changedNanos < idleLimit.toNanos()) {
      if (!pass.sendEach(files)) {
        Thread.sleep(retryPause.toMillis());
      }
      List<Path> now = spool.list();
      if (!now.equals(files)) {
        files = now;
        changedNanos = System.nanoTime();
      }
    }
    return files;
  }

  private void sendUntilEmpty() {
    try {
      // Tries again because the sender that has the lock may give up, or be killed.
      while (!send(PendingFarewell.RETRY_LIMIT, () -> {})) {
        Thread.sleep(LOCK_RETRY_MS);
      }
    } catch (InterruptedException | IOException ended) {
      // finish() reads the spool again, and warns if it cannot.
      LOG.debug("Earlier ends are left for later: {}", ended.toString());
    }
  }

  /** The new process gets none of the caller's descriptors, and so holds no pipe. */
  private void startDetached() throws IOException {
    List<String> command = new ArrayList<>();
    // In a session of its own, it outlives the terminal and a signal to the caller's group.
    command.add(
        Stream.of("/usr/bin/setsid", "/bin/setsid")
            .filter(path -> Files.isExecutable(Path.of(path)))
            .findFirst()
            .orElse("nohup"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // The launcher sets this variable.
    command.addAll(List.of(System.getenv().getOrDefault("BELFRY_SENDER_OPTS", "").split(" ")));
    command.removeIf(String::isEmpty);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(getClass().getName(), spool.folder().toString()));
    command.addAll(detachedArguments());
    var builder = new ProcessBuilder(command).redirectError(Redirect.DISCARD);
    builder.environment().keySet().removeIf(name -> !name.matches("PATH|LANG|LC_.*|KRB5.*"));
    Process process = builder.start();
    try (OutputStream input = process.getOutputStream()) {
      // TLS and SASL are set up in system properties. They may hold passwords, so not as arguments.
      var settings = (Properties) System.getProperties().clone();
      settings.keySet().removeIf(name -> !name.toString().matches(CONNECTION_PROPERTIES));
      settings.putAll(detachedProperties());
      settings.store(input, null);
    }
    try (InputStream output = process.getInputStream()) {
      // It exits with 0 and no output if another sender has the lock.
      if (output.read() < 0 && process.onExit().join().exitValue() != 0) {
        throw new IOException("the process that sends them exited with " + process.exitValue());
      }
    }
  }
}
