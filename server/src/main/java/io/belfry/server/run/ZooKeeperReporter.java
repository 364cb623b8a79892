package io.belfry.server.run;

import io.belfry.member.Member;
import io.belfry.member.PendingFarewell;
import io.belfry.member.ZooKeeperClients;
import io.belfry.push.support.Failures;
import io.belfry.server.run.process.ProcessExit;
import io.belfry.server.support.Signals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports a program to ZooKeeper as a member. If ZooKeeper is away when the program ends, the
 * farewell goes to a spool, and a detached process sends it. If that process is killed with its
 * container or unit, the next run sends it. Owned by the main thread.
 */
public final class ZooKeeperReporter {
  private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperReporter.class);

  /** How long a run waits for older farewells to be sent, once ZooKeeper has taken its own. */
  private static final long SPOOL_WAIT_MS = 3000;

  private static final Duration LINGER_POLL = Duration.ofMillis(100);

  private final Member.Builder builder;
  private final Duration linger;
  private final FarewellSpool spool;
  private final FarewellSender sender;
  private final Thread senderThread;
  private @Nullable Member member;

  /** It connects to nothing yet. {@code zookeeper} is what {@code builder} was given. */
  public ZooKeeperReporter(Member.Builder builder, String zookeeper, Duration linger) {
    this.builder = builder;
    this.linger = linger;
    String hosts = ZooKeeperClients.checkHosts(zookeeper);
    spool = FarewellSpool.of(hosts);
    sender = new FarewellSender(spool, hosts);
    senderThread = new Thread(sender::sendUntilEmpty, "farewell-sender");
    senderThread.setDaemon(true);
  }

  /**
   * Joins the group, and sends in the background what earlier runs have left in the spool.
   *
   * @return reports progress; any thread may call it
   */
  public Runnable reportStart(long pid) {
    member = builder.pid(pid).join();
    senderThread.start();
    return member::progress;
  }

  /** For a program that could not start, this is the only call. */
  public void reportExit(ProcessExit exit) throws InterruptedException {
    Member ending = member == null ? builder.join() : member;
    if (exit.stoppedOnRequest()) {
      ending.leave();
    } else {
      ending.exit(exit.status());
    }
    Optional<PendingFarewell> unsent = ending.pendingFarewell();
    try {
      if (unsent.isPresent()) {
        // Stored before the wait, during which this process may be killed.
        Optional<Path> file = store(unsent.get());
        if (awaitFarewell(ending) && file.isPresent()) {
          Files.deleteIfExists(file.get());
        }
      }
      if (ending.pendingFarewell().isEmpty()) {
        senderThread.join(SPOOL_WAIT_MS);
      }
      // The thread must release the spool's lock before another process can take it.
      senderThread.interrupt();
      senderThread.join(SPOOL_WAIT_MS);
      if (!spool.list().isEmpty()) {
        sender.startDetached();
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

  /** Returns whether the farewell was written within {@link #linger}, or before a stop signal. */
  private boolean awaitFarewell(Member ended) throws InterruptedException {
    var stopped = new CountDownLatch(1);
    Signals.STOP.forEach(signal -> Signals.handle(signal, stopped::countDown));
    long startNanos = System.nanoTime();
    while (stopped.getCount() > 0
        && Duration.ofNanos(System.nanoTime() - startNanos).compareTo(linger) < 0) {
      if (ended.awaitFarewell(LINGER_POLL)) {
        return true;
      }
    }
    return ended.pendingFarewell().isEmpty();
  }
}
