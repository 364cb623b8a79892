package io.belfry.monitor;

import io.belfry.member.format.MemberPaths;
import io.belfry.monitor.decide.clock.ClockOffset;
import io.belfry.monitor.decide.engine.OutageAlarm;
import io.belfry.monitor.decide.outbox.SendResults;
import io.belfry.monitor.decide.roster.ReconnectGrace;
import io.belfry.monitor.observe.MemberWatcher;
import io.belfry.monitor.state.ClockReading;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.store.LeaderElection;
import io.belfry.monitor.store.LeaderElection.Standing;
import io.belfry.monitor.store.WipeDetector;
import io.belfry.monitor.store.ZooKeeperSession;
import io.belfry.monitor.store.format.LaterReleaseException;
import io.belfry.monitor.store.format.RecordType;
import io.micrometer.core.instrument.MeterRegistry;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of any number of monitors. It stands for election, watches while it leads, and raises the
 * alarm by itself while it cannot use ZooKeeper. Its own thread owns all but the volatile fields.
 */
public final class Monitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

  /** The longest wait between turns; events and receipts begin one at once. */
  private static final Duration TICK = Duration.ofMillis(250);

  private static final Duration ELECTION_EVERY = Duration.ofMillis(500);
  private static final Duration PAUSE_AFTER_FAULT = Duration.ofSeconds(1);
  private static final Duration LAST_SENDS = Duration.ofSeconds(5);

  /** How late after its time-out a server with the usual tick may expire a session. */
  private static final Duration EXPIRY_LAG = Duration.ofSeconds(2);

  private static final Set<Code> CONNECTION_FAILURES =
      Set.of(Code.CONNECTIONLOSS, Code.SESSIONEXPIRED, Code.SESSIONMOVED, Code.OPERATIONTIMEOUT);

  private final CuratorFramework client;
  private final MonitorSettings settings;
  private final LeaderElection election;
  private final WipeDetector marker;
  private final OutageAlarm alarm;
  private final EventLogger chronicle;
  private final NoticeSender couriers;
  private final NoticeSender alarmCouriers;
  private final MonotonicClock clock = new MonotonicClock();
  private final ClockOffset offset = new ClockOffset();
  private final Semaphore wakeUps = new Semaphore(0);
  private final Thread thread = new Thread(this::run, "belfry-monitor");

  private @Nullable Standing standing;
  private @Nullable Leadership term;
  private Instant nextElection = Instant.MIN;
  private @Nullable Instant awaySince;
  private ReconnectGrace leniency;

  private volatile boolean stopping;
  private volatile @Nullable String trouble = "it is starting";
  private volatile MonitorGauges figures = MonitorGauges.NONE;
  private volatile List<Incident> outages = List.of();

  private Monitor(CuratorFramework client, MonitorSettings settings, MeterRegistry meters) {
    this.client = client;
    this.settings = settings;
    election = new LeaderElection(settings.name());
    marker = new WipeDetector(settings.markerFile(), settings.name());
    alarm = new OutageAlarm(settings.policy(), settings.name(), new SecureRandom());
    chronicle = new EventLogger(settings.policy().language(), meters);
    couriers = new NoticeSender(meters, wakeUps::release);
    alarmCouriers = new NoticeSender(meters, wakeUps::release);
    leniency =
        settings.embedded() ? ReconnectGrace.NONE.after(true, clock.now()) : ReconnectGrace.NONE;
    MonitorGauges.register(meters, () -> figures);
  }

  /** Returns at once. The client stays the caller's, and must outlive the monitor. */
  public static Monitor start(
      CuratorFramework client, MonitorSettings settings, MeterRegistry meters) {
    var monitor = new Monitor(client, settings, meters);
    monitor.thread.start();
    return monitor;
  }

  /** Why it is neither watching nor standing by; empty if it is. */
  public Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  public boolean leads() {
    return figures.leading();
  }

  /** Its own {@code zookeeper-unreachable}, which is stored nowhere. */
  public List<Incident> outages() {
    return outages;
  }

  private void run() {
    try {
      while (!stopping) {
        followWallClock();
        trouble = attempt();
        soundAlarm();
        if (wakeUps.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS)) {
          wakeUps.drainPermits();
        }
      }
      handOver();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      trouble = "it has stopped";
      endTerm();
      couriers.close();
      alarmCouriers.close();
    }
  }

  /** Moves every deadline with a step of the clock. The next term moves those that are stored. */
  private void followWallClock() {
    Duration step = clock.followWallClock();
    if (step.isZero()) {
      return;
    }
    LOG.warn("The clock has stepped by {} s; every wait keeps its length", step.toSeconds());
    endTerm();
    offset.stepped(step);
    alarm.clockStepped(step, clock.now());
    leniency = leniency.moved(step);
    awaySince = awaySince == null ? null : awaySince.plus(step);
    nextElection = Instant.MIN;
  }

  /** Takes one turn, and returns what went wrong. */
  private @Nullable String attempt() throws InterruptedException {
    Instant began = clock.now();
    try {
      turn(began);
      return null;
    } catch (KeeperException e) {
      if (!CONNECTION_FAILURES.contains(e.code())) {
        // Only the code: the message quotes a path, and a foreign one may hold a secret.
        return standDown("ZooKeeper answered " + e.code(), null);
      }
      endTerm();
      standing = null;
      awaySince = Objects.requireNonNullElseGet(awaySince, clock::now);
      return OutageAlarm.NO_CONNECTION;
    } catch (LaterReleaseException e) {
      return standDown(String.valueOf(e.getMessage()), e.getCause());
    } catch (RuntimeException | Error e) {
      // If this thread ended, its session would keep the lead, and nobody would be watching.
      return standDown("the monitor failed with " + e.getClass().getName(), e);
    }
  }

  private void turn(Instant now) throws KeeperException, InterruptedException {
    var session = new ZooKeeperSession(client);
    if (standing == null || !now.isBefore(nextElection)) {
      stand(session, now);
    }
    if (standing == null || !standing.leads()) {
      return;
    }
    if (term == null) {
      prepare(session);
      term =
          new Leadership(
              session, standing.node(), settings, leniency, clock, offset, wakeUps::release);
      LOG.info("{} leads the monitors", settings.name());
    }
    term.turn(couriers, chronicle);
    figures = term.figures();
    if (settings.heartbeat() != null && term.heard()) {
      settings.heartbeat().beatIfDue();
    }
  }

  private void stand(ZooKeeperSession session, Instant now)
      throws KeeperException, InterruptedException {
    Standing next = election.stand(session);
    if (awaySince != null && next.survived()) {
      // A session outlives its time-out only if ZooKeeper itself was not running.
      boolean outage = now.isAfter(awaySince.plus(session.timeout()).plus(EXPIRY_LAG));
      leniency = leniency.after(outage, now);
    }
    awaySince = null;
    if (standing == null || !standing.node().equals(next.node()) || !next.leads()) {
      endTerm();
    }
    if (!next.leads() && (standing == null || !standing.node().equals(next.node()))) {
      prepare(session);
      LOG.info("{} stands by while another monitor leads", settings.name());
    }
    if (!next.leads()) {
      byte[] reading = session.data(RecordType.CLOCK.path(ClockReading.KEY));
      offset.read(RecordType.CLOCK.parse(reading).orElse(null), clock.now());
    }
    standing = next;
    nextElection = now.plus(ELECTION_EVERY);
  }

  private void prepare(ZooKeeperSession session) throws KeeperException, InterruptedException {
    marker.check(session);
    List<String> folders = new ArrayList<>(List.of(MemberPaths.MEMBERS, MemberPaths.FAREWELLS));
    if (settings.embedded()) {
      folders.addAll(MemberWatcher.roots(settings.policy()));
    }
    for (String folder : folders) {
      try {
        session.ensure(folder);
      } catch (KeeperException.NoAuthException forbidden) {
        // That becomes the group's own alert, and must not stop the others.
      }
    }
  }

  /** Makes way for a monitor that may do better, and begins again from what is stored. */
  private String standDown(String reason, @Nullable Throwable bug) throws InterruptedException {
    if (!reason.equals(trouble)) {
      LOG.warn("The monitor starts over: {}", reason, bug);
    }
    endTerm();
    standing = null;
    resign();
    Thread.sleep(PAUSE_AFTER_FAULT.toMillis());
    return reason;
  }

  private void soundAlarm() {
    SendResults mail = alarmCouriers.mail();
    alarmCouriers.proceed(mail, alarm.step(clock.now(), trouble, mail));
    chronicle.record(alarm.state().journal().drain());
    outages = alarm.state().incidents().all();
  }

  private void handOver() throws InterruptedException {
    couriers.finish(LAST_SENDS);
    try {
      if (term != null) {
        term.finish(couriers.mail());
      }
    } catch (KeeperException e) {
      LOG.warn("The last deliveries were not recorded, and may be repeated: {}", e.code());
    }
    resign();
  }

  private void resign() throws InterruptedException {
    try {
      election.resign(new ZooKeeperSession(client));
    } catch (KeeperException away) {
      // The node goes with its session.
    }
  }

  private void endTerm() {
    if (term != null) {
      term.close();
      term = null;
    }
    figures = MonitorGauges.NONE;
  }

  /** Lets the notices that are on their way arrive, then hands the lead over. */
  @Override
  public void close() {
    stopping = true;
    wakeUps.release();
    try {
      thread.join(LAST_SENDS.multipliedBy(3).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    thread.interrupt();
  }
}
