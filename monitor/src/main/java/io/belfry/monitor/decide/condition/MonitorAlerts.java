package io.belfry.monitor.decide.condition;

import static io.belfry.monitor.notice.AlertKind.CHANNEL_FAILING;
import static io.belfry.monitor.notice.AlertKind.STATE_LOST;

import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.decide.history.HistoryRecorder;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.decide.incident.Incidents.Cause;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.notice.Wording;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.ChannelState.Failure;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Incident.Phase;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.table.LeaderState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The incidents about the monitor itself, and the bounds on how many incidents it keeps. */
public final class MonitorAlerts {
  private static final int HISTORY = 200;

  /** Lost state does not come back, so its alert ends by time: late enough to escalate first. */
  private static final Duration STATE_LOST_DURATION = Duration.ofMinutes(30);

  private static final String OVERFLOW = "overflow";

  private final LeaderState state;
  private final Incidents incidents;
  private final HistoryRecorder history;
  private final Tuning tuning;
  private final String monitor;

  public MonitorAlerts(
      LeaderState state,
      Incidents incidents,
      HistoryRecorder history,
      Tuning tuning,
      String monitor) {
    this.history = history;
    this.state = state;
    this.incidents = incidents;
    this.tuning = tuning;
    this.monitor = monitor;
  }

  public void evaluateChannels(Instant now) {
    List<Cause> causes = new ArrayList<>();
    for (ChannelState channel : state.channels().all()) {
      Failure failure = channel.failure();
      if (failure != null
          && (failure.permanent()
              || (channel.pending() > 0
                  && !now.isBefore(failure.since().plus(tuning.channelAfter())))
              || incidents
                  .unresolved(new MemberRef("", channel.name()), CHANNEL_FAILING)
                  .isPresent())) {
        causes.add(Cause.own(CHANNEL_FAILING, channel.name(), failure.since(), failure.reason()));
      }
    }
    incidents.match(CHANNEL_FAILING, causes, incident -> Resolution.recovered(now), now);
  }

  public void stateLost(String reporter, Instant now) {
    reportLoss("wiped", reporter, null, now);
  }

  public void overflowed(Instant now) {
    String detail =
        "more alerts than limits.open-alerts (%d) allows: the oldest are dropped and named in the log, and new stalls and problems wait"
            .formatted(tuning.openAlerts());
    reportLoss(OVERFLOW, monitor, detail, now);
  }

  private void reportLoss(String subject, String reporter, @Nullable String detail, Instant now) {
    if (incidents.unresolved(STATE_LOST).stream()
        .noneMatch(open -> open.subject().equals(subject))) {
      Facts facts = Facts.NONE.withDetail(detail);
      incidents.open(
          new Cause(STATE_LOST, subject, null, reporter, now, facts, Duration.ZERO), now);
    }
  }

  public void trim(Instant now) {
    for (Incident loss : incidents.unresolved(STATE_LOST)) {
      if (!now.isBefore(loss.due().plus(STATE_LOST_DURATION))) {
        incidents.resolve(loss, Resolution.closed(now));
      }
    }
    int finished = incidents.count(Phase.FINISHED);
    if (state.incidents().size() - finished > tuning.openAlerts()) {
      overflowed(now);
      // Resolved incidents go first, then the oldest deaths. Other kinds would only open again.
      drop(
          Stream.of(Phase.RESOLVED_SILENCED, Phase.RESOLVED, Phase.OPEN, Phase.GRACE)
              .flatMap(phase -> incidents.inPhase(phase).stream())
              .filter(incident -> incident.memberDead() || !incident.unresolved()),
          state.incidents().size() - finished - tuning.openAlerts(),
          now);
    }
    if (finished > HISTORY) {
      // One that is owed to the database waits here while there is room, which saves ZooKeeper a
      // copy. But an output would take the place of a later alert's.
      boolean room = state.incidents().size() <= tuning.openAlerts();
      Predicate<Incident> waits =
          incident -> room && history.owes(incident) && incident.alert().facts().output() == null;
      int excess = finished - HISTORY;
      drop(
          incidents.inPhase(Phase.FINISHED).stream().limit(excess).filter(waits.negate()),
          excess,
          now);
    }
    if (history.takeOverflow()) {
      reportLoss("history", monitor, Wording.HISTORY_FULL, now);
    }
  }

  private void drop(Stream<Incident> first, int count, Instant now) {
    for (Incident incident : first.limit(count).toList()) {
      incidents.drop(incident, now);
      state.journal().checkpoint();
    }
  }
}
