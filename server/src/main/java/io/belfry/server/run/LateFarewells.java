package io.belfry.server.run;

import io.belfry.member.Member;
import io.belfry.member.PendingFarewell;
import io.belfry.member.ZooKeeperClients;
import io.belfry.push.support.Failures;
import io.belfry.server.support.Signals;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sees to it that a program's end is reported after an outage of ZooKeeper. The farewell goes to a
 * spool, and a detached process sends it. If that process is killed with its container or unit, the
 * next run sends it. Owned by the main thread.
 */
public final class LateFarewells {
  private static final Logger LOG = LoggerFactory.getLogger(LateFarewells.class);

  /** The time that a short run gives to earlier farewells, once ZooKeeper has taken its own. */
  private static final long EARLIER_WAIT_MS = 3000;

  private static final long RETRY_MS = 500;
  private static final Duration LINGER_POLL = Duration.ofMillis(100);

  private final FarewellSpool spool;
  private final String hosts;
  private final Thread earlier = new Thread(this::sendInThisProcess, "earlier-farewells");

  public LateFarewells(String zookeeper) {
    hosts = ZooKeeperClients.checkHosts(zookeeper);
    spool = FarewellSpool.of(hosts);
  }

  /** Sends what earlier runs have left, in the background, while this one lasts. */
  public void sendEarlierOnes() {
    earlier.setDaemon(true);
    earlier.start();
  }

  /** Call it when the member has ended, and just before the process exits. */
  public void handOver(Member member, Duration linger) throws InterruptedException {
    Optional<PendingFarewell> own = member.pendingFarewell();
    try {
      if (own.isPresent()) {
        // Stored before the wait, during which this process may be killed.
        Optional<Path> file = store(own.get());
        if (linger(member, linger) && file.isPresent()) {
          Files.deleteIfExists(file.get());
        }
      }
      if (member.pendingFarewell().isEmpty()) {
        earlier.join(EARLIER_WAIT_MS);
      }
      // The thread must let go of the spool's lock before another process can take it.
      earlier.interrupt();
      earlier.join(EARLIER_WAIT_MS);
      if (!spool.list().isEmpty()) {
        startSender();
      }
    } catch (IOException failure) {
      LOG.warn("Cannot send the farewells in {}: {}", spool.folder(), Failures.describe(failure));
    }
  }

  private Optional<Path> store(PendingFarewell pending) {
    try {
      Path file = spool.add(pending);
      LOG.warn("The program's end waits in {} until ZooKeeper is back", spool.folder());
      return Optional.of(file);
    } catch (IOException failure) {
      LOG.warn(
          "The program's end cannot be kept in {} ({}), so it is lost if run exits before ZooKeeper"
              + " is back. Set BELFRY_SPOOL to a writable folder",
          spool.folder(),
          Failures.describe(failure));
      return Optional.empty();
    }
  }

  /** Returns whether the member has written its farewell. A stop signal ends the wait. */
  private static boolean linger(Member member, Duration limit) throws InterruptedException {
    var stopped = new CountDownLatch(1);
    Program.STOP_SIGNALS.forEach(signal -> Signals.handle(signal, stopped::countDown));
    long began = System.nanoTime();
    while (stopped.getCount() > 0
        && Duration.ofNanos(System.nanoTime() - began).compareTo(limit) < 0) {
      if (member.awaitFarewell(LINGER_POLL)) {
        return true;
      }
    }
    return member.pendingFarewell().isEmpty();
  }

  private void sendInThisProcess() {
    try {
      // Again after each return: another sender may give up, or be killed, while this run lasts.
      var sender = new FarewellSender(spool, hosts);
      while (!sender.send(PendingFarewell.PATIENCE, () -> {})) {
        Thread.sleep(RETRY_MS);
      }
    } catch (InterruptedException | IOException ended) {
      // handOver looks at the spool again, and reports what is wrong with it.
      LOG.debug("Earlier farewells are left for later: {}", ended.toString());
    }
  }

  /** The sender gets none of the caller's descriptors, so it keeps no pipe open. */
  private void startSender() throws IOException {
    List<String> command = new ArrayList<>();
    // In a session of its own, it outlives the terminal and a signal to the caller's group.
    command.add(
        Stream.of("/usr/bin/setsid", "/bin/setsid")
            .filter(path -> Files.isExecutable(Path.of(path)))
            .findFirst()
            .orElse("nohup"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError", "-Xlog:disable"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(FarewellSender.class.getName(), spool.folder().toString(), hosts));
    var launch = new ProcessBuilder(command).redirectError(Redirect.DISCARD);
    launch.environment().keySet().removeIf(name -> !name.matches("PATH|LANG|LC_.*|KRB5.*"));
    Process sender = launch.start();
    try (OutputStream input = sender.getOutputStream()) {
      connectionSettings().store(input, null);
    }
    try (InputStream output = sender.getInputStream()) {
      // It exits with 0 and no output if another sender has the spool.
      if (output.read() < 0 && sender.onExit().join().exitValue() != 0) {
        throw new IOException("the process that sends them exited with " + sender.exitValue());
      }
    }
  }

  /** TLS and SASL are set up in system properties, which may hold passwords. */
  private static Properties connectionSettings() {
    var settings = new Properties();
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.matches("(zookeeper|java\\.security|java\\.net|javax)\\..*")) {
        settings.setProperty(name, System.getProperty(name));
      }
    }
    return settings;
  }
}
