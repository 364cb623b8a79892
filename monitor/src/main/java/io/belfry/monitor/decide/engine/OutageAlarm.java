package io.belfry.monitor.decide.engine;

import static io.belfry.monitor.notice.AlertKind.ZOOKEEPER_UNREACHABLE;

import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.clock.StoredDeadlines;
import io.belfry.monitor.decide.history.HistoryRecorder;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.decide.incident.Incidents.Cause;
import io.belfry.monitor.decide.outbox.Outbox;
import io.belfry.monitor.decide.outbox.OutgoingNotice;
import io.belfry.monitor.decide.outbox.SendResults;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.table.LeaderState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The one alert that cannot be stored: that this monitor cannot use ZooKeeper. It goes through the
 * same routes, pacing and retries as any other, from memory. Owned by the monitor's thread.
 */
public final class OutageAlarm {
  /** The usual cause. The alert's own wording already says it, so it is not added as a detail. */
  public static final String NO_CONNECTION = "no connection to ZooKeeper";

  private final LeaderState state = LeaderState.of(List.of());
  private final HistoryRecorder history;
  private final Incidents incidents;
  private final String monitor;
  private Outbox outbox;
  private StoredDeadlines deadlines;
  private Duration timeout;

  public OutageAlarm(Policy policy, String monitor, RandomGenerator random) {
    this.monitor = monitor;
    history = new HistoryRecorder(state, monitor, random);
    incidents = new Incidents(state, history, random);
    use(policy);
  }

  /** An open alert stays, with what each channel has had of it. */
  public void reconfigure(Policy policy, Instant now) {
    use(policy);
    deadlines.move(Duration.ZERO, now);
  }

  private void use(Policy policy) {
    timeout = policy.tuning().zooKeeperAfter();
    outbox = new Outbox(state, incidents, policy, group -> 0, null);
    deadlines = new StoredDeadlines(state, policy);
  }

  public void clockStepped(Duration step, Instant now) {
    deadlines.move(step, now);
    outbox.refreshSoon();
  }

  /**
   * Returns what to send now.
   *
   * @param trouble why ZooKeeper cannot be used; absent if it can
   */
  public List<OutgoingNotice> step(Instant now, @Nullable String trouble, SendResults results) {
    results.finished().forEach(result -> outbox.recordResult(result, now));
    Facts facts = Facts.NONE.withDetail(NO_CONNECTION.equals(trouble) ? null : trouble);
    Cause cause = new Cause(ZOOKEEPER_UNREACHABLE, monitor, null, monitor, now, facts, timeout);
    incidents.match(
        ZOOKEEPER_UNREACHABLE,
        trouble == null ? List.of() : List.of(cause),
        incident -> Resolution.recovered(now),
        now);
    incidents.endGrace(now);
    incidents.inPhase(Incident.Phase.FINISHED).forEach(finished -> incidents.drop(finished, now));
    return outbox.compose(results.busy(), now);
  }

  public HistoryRecorder history() {
    return history;
  }

  /** Its journal is only for the log. */
  public LeaderState state() {
    return state;
  }
}
