package io.belfry.member;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.Origin;
import io.belfry.member.format.Problem;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.CuratorEvent;
import org.apache.curator.framework.api.CuratorEventType;
import org.apache.curator.framework.api.CuratorListener;
import org.apache.curator.framework.imps.CuratorFrameworkBase;
import org.apache.curator.framework.listen.Listenable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A watched worker. If it goes without {@link #leave()} or a stop signal, on-call is told.
 *
 * <pre>{@code
 * try (Member member = Member.builder("crawlers").name("crawler-1").zookeeper("zk:2181").join()) {
 *   while (crawlNextPage()) {
 *     member.progress();
 *   }
 *   member.leave();
 * }
 * }</pre>
 *
 * <p>Any thread may call any method, and none fails because ZooKeeper is away: a background thread
 * registers whenever it can, again after a lost session. Only the methods that end the member wait,
 * for at most five seconds. The first of them decides; later calls change nothing.
 */
public final class Member implements AutoCloseable {
  /** Where {@code belfry serve} runs ZooKeeper when it has no configuration. */
  public static final String DEFAULT_ZOOKEEPER = "127.0.0.1:2181";

  private static final Logger LOG = LoggerFactory.getLogger(Member.class);

  private final String name;
  private final Origin origin;
  private final MemberHealth health;
  private final Registration registration;
  private final JvmExitWatcher jvmExit = new JvmExitWatcher(this::endWithoutLeave);
  private final CuratorListener clientCloseListener = this::endIfClientCloses;
  private final Listenable<CuratorListener> clientListeners;

  private Member(Builder settings, CuratorFramework curator) {
    origin = Origin.startingHere(settings.pid);
    name = Objects.requireNonNullElse(settings.name, origin.defaultName());
    health =
        new MemberHealth(origin, settings.stallAfter, System::nanoTime, InstantSource.system());
    MemberId id = MemberId.newProcess(name);
    boolean ownsCurator = settings.curator == null;
    registration = new Registration(settings.group, id, health, curator, ownsCurator);
    // A view from usingNamespace() has no listeners of its own.
    clientListeners =
        (curator instanceof CuratorFrameworkBase view ? view.client() : curator)
            .getCuratorListenable();
  }

  /** Starts to describe a member of {@code group}, which needs no setting up on the server. */
  public static Builder builder(String group) {
    return new Builder(group);
  }

  public String name() {
    return name;
  }

  /** Waits until the member has been registered for the first time; false if it has not yet. */
  public boolean awaitRegistered(Duration timeout) throws InterruptedException {
    return registration.awaitRegistered(timeout);
  }

  /** Says that work is moving. It only reads the clock, so call it as often as you like. */
  public void progress() {
    health.progress();
  }

  /** Raises an alert that lasts until {@link #solved}. The same key again updates its summary. */
  public void problem(String key, String summary) {
    raise(key, new Problem(key, summary, null));
  }

  /** Raises a problem that is about another member, which this one cannot reach. */
  public void unreachable(String key, String group, String member, String summary) {
    raise(key, new Problem(key, summary, new Problem.Peer(group, member)));
  }

  /** Ends the problem with this key, if there is one. */
  public void solved(String key) {
    health.solve(key);
  }

  /** Leaves on purpose. Nobody is paged. */
  public void leave() {
    end(new Farewell(origin, true, null, null));
  }

  /** Leaves with an exit status: 0 is clean, any other is a death. It does not end the JVM. */
  public void exit(int status) {
    end(new Farewell(origin, status == 0, status, null));
  }

  /**
   * Reports a death, unless the member has left or the JVM is shutting down on a stop signal. So an
   * exception that escapes a try-with-resources block pages on-call.
   */
  @Override
  public void close() {
    endWithoutLeave("closed without leave()");
  }

  /**
   * Waits until ZooKeeper has the farewell of a member that has ended; false if it has not yet. A
   * JVM that exits before then takes the farewell with it.
   */
  public boolean awaitFarewell(Duration timeout) throws InterruptedException {
    return registration.awaitFarewell(timeout);
  }

  /** The farewell of a member that has ended, for as long as ZooKeeper has not confirmed it. */
  public Optional<PendingFarewell> pendingFarewell() {
    return registration.pendingFarewell();
  }

  private void raise(String key, Problem problem) {
    if (!health.raise(key, problem)) {
      LOG.warn("{} has {} problems; {} is left out", name, MemberRecord.MAX_PROBLEMS, key);
    }
  }

  /** Curator calls this while its session is still open, which is the last chance to write. */
  private void endIfClientCloses(CuratorFramework client, CuratorEvent event) {
    if (event.getType() == CuratorEventType.CLOSING) {
      endWithoutLeave("its ZooKeeper client was closed without leave()");
    }
  }

  private void endWithoutLeave(String reason) {
    boolean stopped = JvmExitWatcher.isStoppingOnSignal();
    end(new Farewell(origin, stopped, null, stopped ? "stop signal" : reason));
  }

  private void end(Farewell farewell) {
    registration.end(farewell);
    // Only now: until the farewell is written, the JVM's exit and the client's close must wait too.
    jvmExit.unwatch();
    clientListeners.removeListener(clientCloseListener);
  }

  /** A member's settings. A wrong one throws {@link IllegalArgumentException} at once. */
  public static final class Builder {
    private final String group;
    private @Nullable String name;
    private String hosts = DEFAULT_ZOOKEEPER;
    private @Nullable CuratorFramework curator;
    private Duration sessionTimeout = Duration.ofSeconds(6);
    private @Nullable Duration stallAfter;
    private long pid = ProcessHandle.current().pid();
    private boolean watchJvm = true;

    private Builder(String group) {
      this.group = MemberId.checkName("group", group);
    }

    /** A name that stays the same across restarts, one per worker. Default: {@code host-pid}. */
    public Builder name(String name) {
      this.name = MemberId.checkName("name", name);
      return this;
    }

    /** The ensemble, as {@code zk1:2181,zk2:2181}. Default: {@value Member#DEFAULT_ZOOKEEPER}. */
    public Builder zookeeper(String hosts) {
      this.hosts = ZooKeeperClients.checkHosts(hosts);
      return this;
    }

    /**
     * Uses the application's client, with its hosts and session timeout, in place of a new one. Its
     * namespace is ignored, and the member neither starts nor closes it.
     */
    public Builder curator(CuratorFramework client) {
      this.curator = client;
      return this;
    }

    /** How long a killed or cut-off member goes unnoticed. Default: 6 seconds. */
    public Builder sessionTimeout(Duration timeout) {
      if (timeout.compareTo(Duration.ofHours(1)) > 0) {
        throw new IllegalArgumentException("A member's session timeout must be at most an hour");
      }
      this.sessionTimeout = checkPositive("session timeout", timeout);
      return this;
    }

    /** Tells on-call when {@link Member#progress} is not called for this long. Default: never. */
    public Builder stallAfter(Duration limit) {
      this.stallAfter = checkPositive("stall time", limit);
      return this;
    }

    /** The process to name in alerts, for a member that represents another. Default: this one. */
    public Builder pid(long pid) {
      this.pid = pid;
      return this;
    }

    /**
     * With false, the member adds no shutdown hook and no uncaught-exception handler. That suits a
     * program that drains in its own hook, and calls {@link Member#leave} when it is done.
     */
    public Builder watchJvm(boolean watch) {
      this.watchJvm = watch;
      return this;
    }

    /** Returns at once, and registers in the background. */
    public Member join() {
      Member member;
      if (curator == null) {
        CuratorFramework own = ZooKeeperClients.builder(hosts, sessionTimeout).build();
        own.start();
        member = new Member(this, own);
      } else {
        member = new Member(this, curator);
        member.clientListeners.addListener(member.clientCloseListener);
      }
      member.registration.start();
      if (watchJvm) {
        member.jvmExit.watch();
      }
      return member;
    }

    private static Duration checkPositive(String what, Duration value) {
      if (value.toMillis() <= 0) {
        throw new IllegalArgumentException("A member's " + what + " must be more than zero");
      }
      return value;
    }
  }
}
