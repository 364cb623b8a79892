package io.belfry.server.run;

import io.belfry.member.Member;
import io.belfry.member.PendingFarewell;
import io.belfry.member.ZooKeeperClients;
import io.belfry.server.run.process.ProcessExit;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reports a program to ZooKeeper as a member. If ZooKeeper is away when the program ends, the
 * farewell goes to a spool, and a detached process sends it. If that process is killed with its
 * container or unit, the next run sends it.
 */
public final class ZooKeeperReporter implements Reporter {
  private static final Duration LINGER_POLL = Duration.ofMillis(100);

  private final Member.Builder builder;
  private final Duration linger;
  private final FarewellSpool spool;
  private final FarewellSender sender;
  private @Nullable Member member;

  /** It connects to nothing yet. {@code zookeeper} is what {@code builder} was given. */
  public ZooKeeperReporter(Member.Builder builder, String zookeeper, Duration linger) {
    this.builder = builder;
    this.linger = linger;
    String hosts = ZooKeeperClients.checkHosts(zookeeper);
    spool = new FarewellSpool(Spool.folderFor(hosts));
    sender = new FarewellSender(spool, hosts);
  }

  @Override
  public Runnable reportStart(long pid) {
    member = builder.pid(pid).join();
    sender.startThread();
    return member::progress;
  }

  @Override
  public void reportExit(ProcessExit exit, String output, StopSignal stop)
      throws InterruptedException {
    Member ending = member == null ? builder.join() : member;
    if (exit.stoppedOnRequest()) {
      ending.leave();
    } else {
      ending.exit(exit.status());
    }
    Optional<PendingFarewell> unsent = ending.pendingFarewell();
    if (unsent.isPresent()) {
      // Stored before the wait, during which this process may be killed.
      Optional<Path> file = store(unsent.get());
      if (awaitFarewell(ending, stop)) {
        file.ifPresent(Spool::removeSent);
      }
    }
    sender.finish(ending.pendingFarewell().isEmpty());
  }

  private Optional<Path> store(PendingFarewell pending) {
    try {
      Path file = spool.add(pending);
      spool.warnWaiting("ZooKeeper");
      return Optional.of(file);
    } catch (IOException failure) {
      spool.warnNotKept("ZooKeeper", failure);
      return Optional.empty();
    }
  }

  /** Returns whether the farewell was written within {@link #linger}, or before a stop signal. */
  private boolean awaitFarewell(Member ended, StopSignal stop) throws InterruptedException {
    long startNanos = System.nanoTime();
    while (!stop.arrived()
        && Duration.ofNanos(System.nanoTime() - startNanos).compareTo(linger) < 0) {
      if (ended.awaitFarewell(LINGER_POLL)) {
        return true;
      }
    }
    return ended.pendingFarewell().isEmpty();
  }
}
