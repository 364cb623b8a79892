package io.belfry.monitor.decide.clock;

import static io.belfry.monitor.decide.Times.earlier;

import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.outbox.Pacing;
import io.belfry.monitor.notice.Acknowledgement;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.ChannelState.Failure;
import io.belfry.monitor.state.ChannelState.Usage;
import io.belfry.monitor.state.ClockReading;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Incident.Delivery;
import io.belfry.monitor.state.Incident.Phase;
import io.belfry.monitor.state.Row;
import io.belfry.monitor.state.table.LeaderState;
import io.belfry.monitor.state.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Converts the stored deadlines to the leader's clock. If that differs from the clock that wrote
 * them, they move by the difference, so that each wait keeps its length. A deadline that is still
 * further away than its wait allows is shortened. An alert's start and end times never change.
 */
public final class StoredDeadlines {
  /** A monitor that starts after a step back loses up to this much of each wait's progress. */
  private static final Duration READING_EVERY = Duration.ofSeconds(5);

  private final LeaderState state;
  private final Policy policy;
  private boolean readingDue;

  public StoredDeadlines(LeaderState state, Policy policy) {
    this.state = state;
    this.policy = policy;
  }

  /**
   * Storing may stop halfway, and the next leader decides from the clock reading whether to move
   * the deadlines again. So the reading is stored before a move forward and after a move back: a
   * deadline may then come early, but never late.
   */
  public void move(Duration offset, Instant now) {
    readingDue = true;
    if (offset.compareTo(Duration.ZERO) > 0) {
      recordClock(false, now);
    }
    rewrite(state.incidents(), incident -> moved(incident, offset, now));
    rewrite(state.channels(), channel -> moved(channel, offset, now));
    rewrite(
        state.roster(), instance -> instance.withTimes(time -> earlier(time.plus(offset), now)));
  }

  /**
   * Stores what the clock shows: once after a move, and regularly while anything waits.
   *
   * @param waiting whether an incident is unresolved, a silence in force, or a job expected
   */
  public void recordClock(boolean waiting, Instant now) {
    boolean old =
        state.clock().get(ClockReading.KEY).stream()
            .allMatch(last -> !now.isBefore(last.at().plus(READING_EVERY)));
    if (readingDue || (old && (waiting || channelsWait(now)))) {
      state.clock().put(new ClockReading(now));
      state.journal().checkpoint();
      readingDue = false;
    }
  }

  private boolean channelsWait(Instant now) {
    return state.channels().all().stream()
        .anyMatch(
            channel ->
                channel.pending() > 0
                    || channel.limited(now)
                    || (channel.usage() != null && channel.usage().burstRestored().isAfter(now)));
  }

  private <T extends Row> void rewrite(Table<T> table, UnaryOperator<T> change) {
    for (T row : table.all()) {
      table.put(change.apply(row));
      state.journal().checkpoint();
    }
  }

  private Incident moved(Incident incident, Duration offset, Instant now) {
    Instant changed = earlier(incident.changed().plus(offset), now);
    // Once it is resolved, its due time is only compared with the time of its resolution.
    Instant due = incident.due();
    if (incident.phase() == Phase.OPEN) {
      due = earlier(due.plus(offset), now);
    } else if (incident.phase() == Phase.GRACE) {
      String group = incident.alert().group();
      Duration grace =
          group == null ? policy.tuning().zooKeeperAfter() : policy.rule(group).grace();
      due = earlier(due.plus(offset), now.plus(grace));
    }
    Map<String, Delivery> deliveries = new HashMap<>(incident.deliveries());
    deliveries.replaceAll((channel, last) -> last.movedTo(earlier(last.at().plus(offset), now)));
    Incident moved = incident.withTimes(due, changed, deliveries);
    Acknowledgement ack = incident.ack();
    return ack != null && !ack.ended() && incident.unresolved()
        ? moved.withAck(ack.withUntil(ack.until().plus(offset)))
        : moved;
  }

  private ChannelState moved(ChannelState channel, Duration offset, Instant now) {
    Usage usage = channel.usage() == null ? null : moved(channel.usage(), offset, now);
    Failure failure = channel.failure() == null ? null : moved(channel.failure(), offset, now);
    Instant sentAt = channel.sentAt() == null ? null : earlier(channel.sentAt().plus(offset), now);
    return channel.withOutcome(usage, failure).withSending(channel.sending(), sentAt);
  }

  private Usage moved(Usage usage, Duration offset, Instant now) {
    Duration longestWait = policy.tuning().pace().multipliedBy(policy.tuning().burst());
    Instant burstRestored = nowIfBeyond(usage.burstRestored().plus(offset), longestWait, now);
    // The day is the calendar's, so a used-up limit ends at midnight by the old clock or the new.
    Instant limitedUntil = usage.limitedUntil();
    LocalDate today = LocalDate.ofInstant(now, policy.zone());
    if (limitedUntil != null && usage.day().isAfter(today)) {
      limitedUntil = now;
    } else if (limitedUntil != null) {
      limitedUntil = earlier(limitedUntil, limitedUntil.plus(offset));
    }
    Instant last = earlier(earlier(usage.last(), usage.last().plus(offset)), now);
    return new Usage(last, burstRestored, usage.day(), usage.count(), limitedUntil);
  }

  private static Failure moved(Failure failure, Duration offset, Instant now) {
    return new Failure(
        earlier(failure.since().plus(offset), now),
        nowIfBeyond(failure.retryAt().plus(offset), Pacing.LONGEST_RETRY, now),
        failure.reason(),
        failure.permanent());
  }

  private static Instant nowIfBeyond(Instant deadline, Duration longestWait, Instant now) {
    return deadline.isAfter(now.plus(longestWait)) ? now : deadline;
  }
}
