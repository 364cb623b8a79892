package io.belfry.monitor.checkin;

import static io.belfry.monitor.store.format.RecordType.CANDIDATES;
import static io.belfry.monitor.store.format.RecordType.POLLS;
import static io.belfry.monitor.store.format.RecordType.RECEIVERS;

import io.belfry.member.format.MemberPaths;
import io.belfry.monitor.state.Candidate;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.lease.Lease;
import io.belfry.monitor.state.lease.Poll;
import io.belfry.monitor.state.lease.ReceiverNode;
import io.belfry.monitor.store.ChangedPaths;
import io.belfry.monitor.store.RecordCache;
import io.belfry.monitor.store.ZooKeeperSession;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Registers this process as a receiver, answers the leader's polls, and follows the changes that
 * others make to the members' nodes. Its own thread owns all but the volatile fields.
 *
 * <p>After any break it registers under a new key. From that the leader learns that heartbeats may
 * have been missed.
 */
final class PollResponder implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PollResponder.class);
  private static final Duration TICK = Duration.ofMillis(250);
  private static final Duration PRUNE_EVERY = Duration.ofSeconds(10);

  private final CuratorFramework client;
  private final String name;
  private final HeardMembers heard;
  private final RandomGenerator random = new SecureRandom();
  private final Semaphore wakeUps = new Semaphore(0);
  private final Thread thread = new Thread(this::run, "belfry-receiver");
  private final PauseCounter pauses = new PauseCounter();
  private long pausesBeforeKey;
  private String key = HashedKeys.random(random);
  private long prunedNanos = System.nanoTime();
  private @Nullable String lastFault;

  private volatile boolean stopping;
  private volatile boolean registered;
  private volatile List<String> outdatedMonitors = List.of();

  PollResponder(CuratorFramework client, String name, HeardMembers heard) {
    this.client = client;
    this.name = name;
    this.heard = heard;
  }

  void start() {
    pauses.start();
    thread.start();
  }

  /** Whether the leader's polls reach this process. */
  boolean registered() {
    return registered;
  }

  List<String> outdatedMonitors() {
    return outdatedMonitors;
  }

  private void run() {
    try {
      while (!stopping) {
        try {
          serve(new ZooKeeperSession(client));
        } catch (KeeperException e) {
          if (!e.code().name().equals(lastFault) && client.getZookeeperClient().isConnected()) {
            LOG.warn("Heartbeats and pings wait: ZooKeeper answered {}", e.code());
          }
          lastFault = e.code().name();
        } catch (RuntimeException e) {
          if (!e.toString().equals(lastFault)) {
            LOG.error("Heartbeats and pings wait", e);
          }
          lastFault = e.toString();
        }
        registered = false;
        Thread.sleep(TICK.toMillis());
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private void serve(ZooKeeperSession session) throws KeeperException, InterruptedException {
    try (var changes =
            new ChangedPaths(
                session,
                event ->
                    Lease.at(event.getPath()).isPresent()
                        || event.getType() == EventType.NodeDeleted,
                wakeUps::release);
        var records = new RecordCache(session, List.of(POLLS, CANDIDATES), wakeUps::release)) {
      changes.watch(MemberPaths.MEMBERS);
      changes.watch(RECEIVERS.folder());
      heard.anyNodeMayHaveChanged();
      register(session);
      String answered = null;
      while (!stopping) {
        records.refresh();
        outdatedMonitors = Candidate.outdated(records.rows(Candidate.class));
        registered = true;
        Set<String> changed = changes.take();
        changed.forEach(path -> Lease.at(path).ifPresent(lease -> heard.nodeChanged(lease.key())));
        ReceiverNode answer = answer(records.rows(Poll.class), answered);
        // Checked after the answer is made, so that it cannot hold a silence that a pause caused.
        if (pauses.count() != pausesBeforeKey || changed.contains(RECEIVERS.path(key))) {
          register(session);
          answered = null;
          wakeUps.release();
        } else if (answer != null) {
          session.replace(answer);
          answered = answer.poll();
        }
        pruneIfDue(System.nanoTime());
        if (wakeUps.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS)) {
          wakeUps.drainPermits();
        }
      }
    }
  }

  private void register(ZooKeeperSession session) throws KeeperException, InterruptedException {
    session.deleteAsync(RECEIVERS.path(key));
    // Waits for that, since a node that was left behind would never answer.
    session.sync();
    pausesBeforeKey = pauses.count();
    key = HashedKeys.random(random);
    session.createEphemeral(new ReceiverNode(key, name, null, List.of()));
  }

  private @Nullable ReceiverNode answer(List<Poll> polls, @Nullable String answered) {
    if (polls.isEmpty() || polls.get(0).id().equals(answered)) {
      return null;
    }
    Poll poll = polls.get(0);
    return new ReceiverNode(
        key, name, poll.id(), poll.leases().stream().map(heard::silenceMillis).toList());
  }

  private void pruneIfDue(long now) {
    if (now - prunedNanos > PRUNE_EVERY.toNanos()) {
      heard.prune();
      prunedNanos = now;
    }
  }

  /** Its node goes when the client's session is closed. */
  @Override
  public void close() {
    stopping = true;
    registered = false;
    thread.interrupt();
    pauses.close();
  }
}
