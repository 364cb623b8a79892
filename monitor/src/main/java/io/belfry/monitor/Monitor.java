package io.belfry.monitor;

import io.belfry.member.format.MemberPaths;
import io.belfry.monitor.decide.Times;
import io.belfry.monitor.decide.clock.ClockOffset;
import io.belfry.monitor.decide.engine.OutageAlarm;
import io.belfry.monitor.decide.outbox.SendResults;
import io.belfry.monitor.decide.roster.ReconnectGrace;
import io.belfry.monitor.history.HistoryPruner;
import io.belfry.monitor.history.HistoryWriter;
import io.belfry.monitor.metrics.GroupMetrics;
import io.belfry.monitor.metrics.JobMetrics;
import io.belfry.monitor.observe.MemberWatcher;
import io.belfry.monitor.state.ClockReading;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.table.Journal;
import io.belfry.monitor.store.LeaderElection;
import io.belfry.monitor.store.LeaderElection.Candidacy;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of any number of monitors. It takes part in the election, watches while it leads, and alerts
 * by itself while it cannot use ZooKeeper. Its own thread owns all but the volatile fields.
 */
public final class Monitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

  /** The longest wait between cycles. An event or a send's result starts one at once. */
  private static final Duration TICK = Duration.ofMillis(250);

  private static final Duration ELECTION_EVERY = Duration.ofMillis(500);
  private static final Duration PAUSE_AFTER_FAULT = Duration.ofSeconds(1);
  private static final Duration RELOAD_WAIT = Duration.ofSeconds(20);
  private static final Duration SHUTDOWN_WAIT = Duration.ofSeconds(5);

  /** How late after its time-out a server with the usual tick may expire a session. */
  private static final Duration EXPIRY_LAG = Duration.ofSeconds(2);

  private static final Set<Code> CONNECTION_FAILURES =
      Set.of(Code.CONNECTIONLOSS, Code.SESSIONEXPIRED, Code.SESSIONMOVED, Code.OPERATIONTIMEOUT);

  private record Reload(MonitorSettings settings, CompletableFuture<Boolean> applied) {}

  private final CuratorFramework client;
  private final LeaderElection election;
  private final WipeDetector wipeDetector;
  private final OutageAlarm alarm;
  private final NoticeSender sender;
  private final NoticeSender alarmSender;
  private final HistoryWriter alarmHistory;
  private final HistoryPruner pruner;
  private final JobMetrics jobMetrics;
  private final GroupMetrics groupMetrics;
  private final MonotonicClock clock = new MonotonicClock();
  private final ClockOffset offset = new ClockOffset();
  private final Semaphore wakeUps = new Semaphore(0);
  private final Thread thread = new Thread(this::run, "belfry-monitor");
  private final AtomicReference<@Nullable Reload> reload = new AtomicReference<>();

  private MonitorSettings settings;
  private EventLogger eventLogger;
  private @Nullable Candidacy candidacy;
  private @Nullable Leadership leadership;

  /** Whether the leadership was made from settings that have been replaced since. */
  private boolean outdated;

  private Instant nextElection = Instant.MIN;
  private @Nullable Instant disconnectedSince;
  private ReconnectGrace reconnectGrace;

  private volatile boolean stopping;
  private volatile boolean oneOfSeveral;
  private volatile @Nullable String trouble = "it is starting";
  private volatile MonitorGauges gauges = MonitorGauges.NONE;
  private volatile List<Incident> outages = List.of();

  private Monitor(CuratorFramework client, MonitorSettings settings, MeterRegistry meters) {
    this.client = client;
    this.settings = settings;
    election = new LeaderElection(settings.name());
    wipeDetector = new WipeDetector(settings.markerFile(), settings.name());
    alarm = new OutageAlarm(settings.policy(), settings.name(), new SecureRandom());
    eventLogger = new EventLogger(settings.policy().language(), meters);
    sender = new NoticeSender(meters, wakeUps::release);
    alarmSender = new NoticeSender(meters, wakeUps::release);
    alarmHistory = new HistoryWriter(settings.history(), wakeUps::release);
    pruner = new HistoryPruner(settings.history());
    reconnectGrace =
        settings.embedded() ? ReconnectGrace.NONE.after(true, clock.now()) : ReconnectGrace.NONE;
    MonitorGauges.register(meters, () -> gauges);
    jobMetrics = new JobMetrics(meters);
    groupMetrics = new GroupMetrics(meters);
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
    return gauges.leading();
  }

  /** Whether another monitor runs, or has led within {@code history.keep}. */
  public boolean oneOfSeveral() {
    return oneOfSeveral;
  }

  /** Its own {@code zookeeper-unreachable}, which is not in ZooKeeper. */
  public List<Incident> outages() {
    return outages;
  }

  /**
   * Goes on with another policy and heartbeat, and keeps the lead. Returns once a cycle has run
   * with them, or if that takes long, before; they are applied all the same.
   */
  public void reconfigure(MonitorSettings next) {
    var applied = new CompletableFuture<Boolean>();
    reload.set(new Reload(next, applied));
    wakeUps.release();
    if (!applied.completeOnTimeout(false, RELOAD_WAIT.toMillis(), TimeUnit.MILLISECONDS).join()) {
      LOG.warn("The monitor is busy, and takes the new configuration with its next cycle");
    }
  }

  private void run() {
    try {
      while (!stopping) {
        step();
        // Straight after a cycle, which has ended the leadership if its connection was ever lost.
        Reload asked = reload.getAndSet(null);
        if (asked != null) {
          adopt(asked.settings());
          step();
          asked.applied().complete(true);
        }
        if (wakeUps.tryAcquire(untilNextCycle().toNanos(), TimeUnit.NANOSECONDS)) {
          wakeUps.drainPermits();
        }
      }
      handOver();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      trouble = "it has stopped";
      endLeadership();
      sender.close();
      alarmSender.close();
    }
  }

  private void step() throws InterruptedException {
    followWallClock();
    trouble = tryCycle();
    runOutageAlarm();
    pruner.pruneIfDue(clock.now());
  }

  /** The senders stay, so a send in flight ends as usual and its result is stored. */
  private void adopt(MonitorSettings next) {
    if (!next.policy().equals(settings.policy())) {
      outdated = true;
      alarm.reconfigure(next.policy(), clock.now());
      eventLogger = eventLogger.in(next.policy().language());
    }
    settings = next;
  }

  private Duration untilNextCycle() {
    Instant now = clock.now();
    Instant deadline = leadership == null ? Instant.MAX : leadership.nextDeadline();
    return Duration.between(now, Times.earlier(now.plus(TICK), deadline));
  }

  /** Moves the deadlines in memory with a clock step. The next leadership moves the stored ones. */
  private void followWallClock() {
    Duration step = clock.followWallClock();
    if (step.isZero()) {
      return;
    }
    LOG.warn("The clock has stepped by {} s; every wait keeps its length", step.toSeconds());
    endLeadership();
    offset.stepped(step);
    alarm.clockStepped(step, clock.now());
    reconnectGrace = reconnectGrace.moved(step);
    disconnectedSince = disconnectedSince == null ? null : disconnectedSince.plus(step);
    nextElection = Instant.MIN;
  }

  /** Runs one cycle, and returns what went wrong. */
  private @Nullable String tryCycle() throws InterruptedException {
    Instant began = clock.now();
    try {
      runCycle(began);
      return null;
    } catch (KeeperException e) {
      if (!CONNECTION_FAILURES.contains(e.code())) {
        // Only the code: the message quotes a path, and a foreign one may hold a secret.
        return resignAfterFault("ZooKeeper answered " + e.code(), null);
      }
      endLeadership();
      candidacy = null;
      disconnectedSince = Objects.requireNonNullElseGet(disconnectedSince, clock::now);
      return OutageAlarm.NO_CONNECTION;
    } catch (LaterReleaseException e) {
      return resignAfterFault(String.valueOf(e.getMessage()), e.getCause());
    } catch (RuntimeException | Error e) {
      // If this thread ended, its session would keep the lead, and nobody would be watching.
      return resignAfterFault("the monitor failed with " + e.getClass().getName(), e);
    }
  }

  private void runCycle(Instant now) throws KeeperException, InterruptedException {
    var session = new ZooKeeperSession(client);
    if (candidacy == null || !now.isBefore(nextElection)) {
      checkElection(session, now);
    }
    if (candidacy == null || !candidacy.leads()) {
      oneOfSeveral = true;
      return;
    }
    if (leadership == null || outdated) {
      Leadership previous = leadership;
      prepare(session);
      leadership =
          new Leadership(
              session, candidacy.path(), settings, reconnectGrace, clock, offset, wakeUps::release);
      outdated = false;
      if (previous == null) {
        LOG.info("{} leads the monitors", settings.name());
      } else {
        previous.close();
        leadership.continueFrom(previous);
      }
    }
    List<Journal.Change> changes = leadership.runCycle(sender, eventLogger);
    gauges = leadership.gauges();
    // Beside an embedded ZooKeeper, an earlier name is this process's own, as in a new container.
    oneOfSeveral =
        leadership.otherMonitorSince(
            settings.embedded() ? now : now.minus(settings.history().keep()));
    leadership.updateMetrics(groupMetrics, jobMetrics, changes);
    if (settings.heartbeat() != null && leadership.canAlert()) {
      settings.heartbeat().beatIfDue();
    }
  }

  private void checkElection(ZooKeeperSession session, Instant now)
      throws KeeperException, InterruptedException {
    Candidacy next = election.join(session);
    if (disconnectedSince != null && next.survived()) {
      // A session outlives its time-out only if ZooKeeper itself was not running.
      boolean outage = now.isAfter(disconnectedSince.plus(session.timeout()).plus(EXPIRY_LAG));
      reconnectGrace = reconnectGrace.after(outage, now);
    }
    disconnectedSince = null;
    // A wiped folder numbers its nodes from 0 again, so a new node may have the old one's path.
    boolean newNode =
        candidacy == null || !next.survived() || !candidacy.path().equals(next.path());
    if (newNode || !next.leads()) {
      endLeadership();
    }
    if (newNode && !next.leads()) {
      prepare(session);
      LOG.info("{} stands by while another monitor leads", settings.name());
    }
    if (!next.leads()) {
      byte[] reading = session.data(RecordType.CLOCK.path(ClockReading.KEY));
      offset.read(RecordType.CLOCK.parse(reading).orElse(null), clock.now());
    }
    candidacy = next;
    nextElection = now.plus(ELECTION_EVERY);
  }

  private void prepare(ZooKeeperSession session) throws KeeperException, InterruptedException {
    wipeDetector.check(session);
    List<String> folders = new ArrayList<>(List.of(MemberPaths.MEMBERS, MemberPaths.FAREWELLS));
    if (settings.embedded()) {
      folders.addAll(MemberWatcher.roots(settings.policy()));
    }
    for (String folder : folders) {
      try {
        session.ensurePath(folder);
      } catch (KeeperException.NoAuthException forbidden) {
        // That becomes the group's own alert, and must not stop the others.
      }
    }
  }

  /** Resigns, since another monitor may not have this fault, and then reloads the stored state. */
  private String resignAfterFault(String reason, @Nullable Throwable cause)
      throws InterruptedException {
    if (!reason.equals(trouble)) {
      LOG.warn("The monitor starts over: {}", reason, cause);
    }
    endLeadership();
    candidacy = null;
    resign();
    Thread.sleep(PAUSE_AFTER_FAULT.toMillis());
    return reason;
  }

  private void runOutageAlarm() {
    SendResults results = alarmSender.results();
    alarmSender.startSends(results, alarm.step(clock.now(), trouble, results));
    if (alarmHistory.takeWritten()) {
      alarm.history().written();
    }
    alarm.history().nextBatch(clock.now()).ifPresent(alarmHistory::start);
    eventLogger.record(alarm.state().journal().drain());
    outages = alarm.state().incidents().all();
  }

  private void handOver() throws InterruptedException {
    sender.finish(SHUTDOWN_WAIT);
    try {
      if (leadership != null) {
        leadership.finish(sender.results());
      }
    } catch (KeeperException e) {
      LOG.warn("The last deliveries were not recorded, and may be repeated: {}", e.code());
    }
    resign();
  }

  private void resign() throws InterruptedException {
    try {
      election.resign(new ZooKeeperSession(client));
    } catch (KeeperException disconnected) {
      // The node goes with its session.
    }
  }

  private void endLeadership() {
    if (leadership != null) {
      leadership.close();
      leadership = null;
    }
    gauges = MonitorGauges.NONE;
    jobMetrics.show(List.of());
    groupMetrics.clear();
  }

  /** Waits for the running sends, then resigns so that another monitor can lead. */
  @Override
  public void close() {
    stopping = true;
    wakeUps.release();
    try {
      thread.join(SHUTDOWN_WAIT.multipliedBy(3).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    thread.interrupt();
  }
}
