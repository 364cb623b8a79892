package io.belfry.monitor.decide.outbox;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.ChannelState.Failure;
import io.belfry.monitor.state.ChannelState.Usage;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When a channel may be sent to: its burst and pace, its daily limit, and its waits after failing.
 */
public final class Pacing {
  /** Deaths come in waves, and without this gap the first moments would use up the burst. */
  private static final Duration GAP = Duration.ofMillis(500);

  private static final Duration SHORTEST_RETRY = Duration.ofSeconds(1);
  public static final Duration LONGEST_RETRY = Duration.ofMinutes(1);

  private final Tuning tuning;
  private final ZoneId zone;

  Pacing(Policy policy) {
    tuning = policy.tuning();
    zone = policy.zone();
  }

  boolean mayRetry(ChannelState state, Instant now) {
    return state.failure() == null || !now.isBefore(state.failure().retryAt());
  }

  boolean maySend(ChannelState state, Route route, Instant now) {
    Usage usage = state.usage();
    if (usage == null) {
      return true;
    }
    Duration gap = Collections.min(List.of(GAP, tuning.pace()));
    return leftToday(usage, route, now) > 0
        && !now.isBefore(usage.last().plus(gap))
        && !now.isBefore(
            usage.burstRestored().minus(tuning.pace().multipliedBy(tuning.burst() - 1L)));
  }

  int leftToday(@Nullable Usage usage, Route route, Instant now) {
    return route.dailyLimit().orElse(Integer.MAX_VALUE) - sentToday(usage, now);
  }

  private int sentToday(@Nullable Usage usage, Instant now) {
    if (usage == null || !usage.day().equals(LocalDate.ofInstant(now, zone))) {
      return 0;
    }
    // After a step back of the clock, the limit ends before the day does.
    return usage.limitedUntil() == null || now.isBefore(usage.limitedUntil()) ? usage.count() : 0;
  }

  /** The usage after one more notice, sent at that time. */
  Usage used(@Nullable Usage usage, Route route, Instant at) {
    Instant from = usage == null || usage.burstRestored().isBefore(at) ? at : usage.burstRestored();
    LocalDate day = LocalDate.ofInstant(at, zone);
    Instant limitedUntil =
        leftToday(usage, route, at) > 1 ? null : day.plusDays(1).atStartOfDay(zone).toInstant();
    return new Usage(at, from.plus(tuning.pace()), day, sentToday(usage, at) + 1, limitedUntil);
  }

  /** The wait grows with the outage, so that the end of a short one is found soon. */
  Failure failed(@Nullable Failure earlier, ChannelFailure failure, Instant began, Instant now) {
    Instant since = earlier == null ? began : earlier.since();
    Duration grown = Duration.between(since, now).dividedBy(4);
    Duration wait =
        switch (failure.verdict()) {
          case RETRY ->
              Collections.max(
                  List.of(
                      SHORTEST_RETRY,
                      failure.retryAfter(),
                      Collections.min(List.of(grown, LONGEST_RETRY))));
          case PERMANENT -> LONGEST_RETRY;
          case PARTIAL -> Duration.ZERO;
        };
    boolean permanent =
        failure.verdict() != ChannelFailure.Verdict.RETRY
            || (earlier != null && earlier.permanent());
    return new Failure(since, now.plus(wait), failure.reason(), permanent);
  }
}
