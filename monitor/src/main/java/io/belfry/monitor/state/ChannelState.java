package io.belfry.monitor.state;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One channel's pace and health, stored so that they outlast a change of leader.
 *
 * @param pending how many incidents have an alert waiting for it
 * @param sending the id of the notice that is being sent
 * @param sentAt when that send began
 */
public record ChannelState(
    String name,
    String type,
    int pending,
    @Nullable String sending,
    @Nullable Instant sentAt,
    @Nullable Usage usage,
    @Nullable Failure failure)
    implements Row {

  /**
   * How many notices the channel has accepted.
   *
   * @param burstRestored when it may be sent a whole burst again
   * @param count the notices on {@code day}
   * @param limitedUntil the end of the day, if its daily limit is used up
   */
  public record Usage(
      Instant last,
      Instant burstRestored,
      LocalDate day,
      int count,
      @Nullable Instant limitedUntil) {}

  /**
   * An unbroken run of failed attempts.
   *
   * @param permanent whether a retry cannot fix it
   */
  public record Failure(Instant since, Instant retryAt, String reason, boolean permanent) {}

  public ChannelState {
    Stream.of(name, type).forEach(Objects::requireNonNull);
  }

  @Override
  public String key() {
    return HashedKeys.of(name);
  }

  public boolean limited(Instant now) {
    return usage != null && usage.limitedUntil() != null && now.isBefore(usage.limitedUntil());
  }

  public ChannelState withPending(int count) {
    return new ChannelState(name, type, count, sending, sentAt, usage, failure);
  }

  public ChannelState withSending(@Nullable String notice, @Nullable Instant at) {
    return new ChannelState(name, type, pending, notice, at, usage, failure);
  }

  public ChannelState withOutcome(@Nullable Usage used, @Nullable Failure failed) {
    return new ChannelState(name, type, pending, sending, sentAt, used, failed);
  }
}
