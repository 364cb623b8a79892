package io.belfry.member;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.apache.curator.framework.imps.CuratorFrameworkState.STOPPED;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a member's node up to date, until its farewell is written. All requests are made on one
 * daemon thread, which owns the nodes; other threads only hand over the farewell and wait.
 */
final class Registration {
  private static final Logger LOG = LoggerFactory.getLogger(Member.class);

  /** How often changes are looked for. This limits writes, however often the application calls. */
  private static final long TICK_MS = 250;

  /** Outlasts a ZooKeeper election, and is within the time that service managers give to stop. */
  private static final Duration FAREWELL_WAIT = Duration.ofSeconds(5);

  /** A member that never registered waits this long from joining: time to try another server. */
  private static final Duration FIRST_CONNECT_WAIT = Duration.ofSeconds(2);

  private final String group;
  private final MemberId id;
  private final String label;
  private final CuratorFramework curator;
  private final boolean ownsCurator;
  private final MemberHealth health;
  private final MemberNodes nodes;
  private final Semaphore wakeUps = new Semaphore(0);
  private final AtomicReference<@Nullable PendingFarewell> farewell = new AtomicReference<>();
  private final CountDownLatch registered = new CountDownLatch(1);
  private final CountDownLatch farewellWritten = new CountDownLatch(1);

  /** Releases the callers of {@link #end}: the thread is done, or one of them has timed out. */
  private final CountDownLatch finished = new CountDownLatch(1);

  private final long joinedNanos = System.nanoTime();
  private @Nullable String loggedFailure;

  Registration(
      String group,
      MemberId id,
      MemberHealth health,
      CuratorFramework curator,
      boolean ownsCurator) {
    this.group = group;
    this.id = id;
    this.label = group + "/" + id.name();
    this.health = health;
    this.curator = curator;
    this.ownsCurator = ownsCurator;
    this.nodes = new MemberNodes(group, id, wakeUps::release);
  }

  void start() {
    var thread = new Thread(this::run, "belfry-member " + label);
    thread.setDaemon(true);
    thread.start();
  }

  boolean awaitRegistered(Duration timeout) throws InterruptedException {
    return registered.await(timeout.toMillis(), MILLISECONDS);
  }

  boolean awaitFarewell(Duration timeout) throws InterruptedException {
    return farewellWritten.await(timeout.toMillis(), MILLISECONDS);
  }

  Optional<PendingFarewell> pendingFarewell() {
    return Optional.ofNullable(farewell.get()).filter(pending -> farewellWritten.getCount() > 0);
  }

  /** Gives the thread the farewell, unless it has one, and waits a bounded time for the write. */
  void end(Farewell untimed) {
    long now = System.nanoTime();
    Farewell timed = untimed.withUptime(Duration.ofNanos(now - joinedNanos));
    boolean first = farewell.compareAndSet(null, new PendingFarewell(group, id, timed, now));
    wakeUps.release();
    // Workers are often stopped by an interrupt, which must not prevent their farewell.
    boolean interrupted = Thread.interrupted();
    try {
      if (!finished.await(FAREWELL_WAIT.toMillis(), MILLISECONDS) && first) {
        LOG.warn("{} has ended, but its farewell has not reached ZooKeeper yet", label);
        finished.countDown();
      }
    } catch (InterruptedException again) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      sendFarewell(stayRegistered());
    } finally {
      if (ownsCurator) {
        curator.close();
      }
      finished.countDown();
    }
  }

  private PendingFarewell stayRegistered() {
    PendingFarewell pending;
    while ((pending = farewell.get()) == null) {
      if (attempt(zooKeeper -> nodes.publish(zooKeeper, health.toRecord()))) {
        registered.countDown();
      }
      pause();
    }
    return pending;
  }

  private void sendFarewell(PendingFarewell pending) {
    while (!attempt(zooKeeper -> nodes.writeFarewellAndDelete(zooKeeper, pending))) {
      if (pending.age().compareTo(PendingFarewell.RETRY_LIMIT) > 0
          || curator.getState() == STOPPED) {
        LOG.warn("{} has given up on its farewell, so its end is not reported truly", label);
        return;
      }
      if (!nodes.mayHaveRegistered()
          && System.nanoTime() - joinedNanos > FIRST_CONNECT_WAIT.toNanos()) {
        finished.countDown();
      }
      pause();
    }
    farewellWritten.countDown();
  }

  private void pause() {
    try {
      if (wakeUps.tryAcquire(TICK_MS, MILLISECONDS)) {
        wakeUps.drainPermits();
      }
    } catch (InterruptedException ignored) {
      // Only a farewell ends this thread. An application may interrupt every thread that it finds.
    }
  }

  /** Logs a failure once, not once for each attempt. */
  private boolean attempt(Step step) {
    try {
      step.run(curator.getZookeeperClient().getZooKeeper());
    } catch (Throwable failure) {
      // Errors too. If this thread ended, the node of an application's client would stay and look
      // healthy. Also, the thread is needed most when the host is short of memory for a moment.
      warnOnce(failure);
      return false;
    }
    if (loggedFailure != null) {
      LOG.info("{} has reached ZooKeeper", label);
      loggedFailure = null;
    }
    return true;
  }

  private void warnOnce(Throwable failure) {
    try {
      String cause = describe(failure);
      if (!cause.equals(loggedFailure)) {
        String hosts = curator.getZookeeperClient().getCurrentConnectionString();
        LOG.warn("{} cannot write to ZooKeeper at {} ({}); it keeps trying", label, hosts, cause);
      }
      loggedFailure = cause;
    } catch (OutOfMemoryError ignored) {
      // Logging needs memory too. The next attempt logs the failure, if it is still there.
    }
  }

  private static String describe(Throwable failure) {
    if (failure instanceof KeeperException error) {
      return switch (error.code()) {
        case CONNECTIONLOSS, SESSIONEXPIRED -> "no connection";
        case NONODE -> "no such node: does the chroot exist?";
        default -> String.valueOf(error.getMessage());
      };
    }
    return failure.toString();
  }

  private interface Step {
    void run(ZooKeeper zooKeeper) throws KeeperException, InterruptedException;
  }
}
