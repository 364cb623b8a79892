package io.belfry.server.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.member.PendingFarewell;
import io.belfry.member.ZooKeeperClients;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a spool's farewells to ZooKeeper, oldest first. One sender at a time locks the spool, so
 * that many jobs which end in an outage cost one process and not one each.
 *
 * <p>Keep this class's name and package: a {@code run} that began before the jar was upgraded
 * starts it by name, from the new jar.
 */
record FarewellSender(FarewellSpool spool, String hosts) {
  private static final Logger LOG = LoggerFactory.getLogger(FarewellSender.class);
  private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(6);
  private static final long RETRY_MS = 100;
  private static final long LOCK_RETRY_MS = 500;
  private static final String CONNECTION_PROPERTIES =
      "(zookeeper|java\\.security|java\\.net|javax)\\..*";

  /**
   * The process that {@link #startDetached} starts. It takes the spool's folder and the hosts as
   * arguments, and system properties on its input. It writes one line when it has the lock.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    System.getProperties().load(System.in);
    new FarewellSender(new FarewellSpool(Path.of(args[0])), args[1])
        .send(PendingFarewell.RETRY_LIMIT, System.out::println);
    System.exit(0);
  }

  /** Sends in a new process, which gets none of the caller's descriptors, and so holds no pipe. */
  void startDetached() throws IOException {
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
    command.addAll(List.of(FarewellSender.class.getName(), spool.folder().toString(), hosts));
    var builder = new ProcessBuilder(command).redirectError(Redirect.DISCARD);
    builder.environment().keySet().removeIf(name -> !name.matches("PATH|LANG|LC_.*|KRB5.*"));
    Process process = builder.start();
    try (OutputStream input = process.getOutputStream()) {
      // TLS and SASL are set up in system properties. They may hold passwords, so not as arguments.
      var settings = (Properties) System.getProperties().clone();
      settings.keySet().removeIf(name -> !name.toString().matches(CONNECTION_PROPERTIES));
      settings.store(input, null);
    }
    try (InputStream output = process.getInputStream()) {
      // It exits with 0 and no output if another sender has the lock.
      if (output.read() < 0 && process.onExit().join().exitValue() != 0) {
        throw new IOException("the process that sends them exited with " + process.exitValue());
      }
    }
  }

  /** Sends on this thread, until the spool is empty or the thread is interrupted. */
  void sendUntilEmpty() {
    try {
      // Tries again because the sender that has the lock may give up, or be killed.
      while (!send(PendingFarewell.RETRY_LIMIT, () -> {})) {
        Thread.sleep(LOCK_RETRY_MS);
      }
    } catch (InterruptedException | IOException ended) {
      // ZooKeeperReporter.reportExit reads the spool again, and warns if it cannot.
      LOG.debug("Earlier farewells are left for later: {}", ended.toString());
    }
  }

  /**
   * Returns when the spool is empty, another sender has its lock, or nothing in it has changed for
   * as long as {@code idleLimit}.
   *
   * @return whether the spool is empty
   */
  boolean send(Duration idleLimit, Runnable onLocked) throws IOException, InterruptedException {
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

  private List<Path> sendUntilIdle(Duration idleLimit) throws IOException, InterruptedException {
    try (CuratorFramework curator = ZooKeeperClients.builder(hosts, SESSION_TIMEOUT).build()) {
      curator.start();
      List<Path> files = spool.list();
      long changedNanos = System.nanoTime();
      while (!files.isEmpty() && System.nanoTime() - changedNanos < idleLimit.toNanos()) {
        if (!sendEach(curator, files)) {
          Thread.sleep(RETRY_MS);
        }
        List<Path> now = spool.list();
        if (!now.equals(files)) {
          files = now;
          changedNanos = System.nanoTime();
        }
      }
      return files;
    }
  }

  private boolean sendEach(CuratorFramework curator, List<Path> files) throws InterruptedException {
    boolean sentAll = true;
    for (Path file : files) {
      try {
        Optional<FarewellSpool.Entry> entry = spool.read(file);
        if (entry.isPresent()) {
          ZooKeeper zooKeeper = curator.getZookeeperClient().getZooKeeper();
          entry.get().pending().write(zooKeeper, entry.get().json().getBytes(UTF_8));
        } else {
          LOG.warn("{} is damaged, so the end of a program goes unreported", file);
        }
        Files.deleteIfExists(file);
      } catch (InterruptedException stopped) {
        throw stopped;
      } catch (NoSuchFileException sentByItsOwnRun) {
        LOG.debug("{} is gone", file);
      } catch (Exception failure) {
        LOG.debug("Cannot send {} yet: {}", file, failure.toString());
        sentAll = false;
        // A farewell that ZooKeeper refuses must not delay the others.
        if (!(failure instanceof KeeperException.NoAuthException)) {
          break;
        }
      }
    }
    return sentAll;
  }
}
