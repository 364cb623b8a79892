package io.belfry.monitor.state;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One channel's pace and health, stored so that they outlast a change of leader.
 *
 * @param pending how many incidents it is owed news of
 * @param sending the id of the notice that is on its way
 * @param sentAt when that notice left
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
   * What the channel has taken.
   *
   * @param rested when it may take a whole burst again
   * @param count the notices on {@code day}
   * @param limitedUntil the end of the day, if its daily limit is used up
   */
  public record Usage(
      Instant last, Instant rested, LocalDate day, int count, @Nullable Instant limitedUntil) {}

  /**
   * An unbroken run of failed attempts.
   *
   * @param lasting whether waiting will not mend it
   */
  public record Failure(Instant since, Instant retryAt, String reason, boolean lasting) {}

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

  public ChannelState withPending(int owed) {
    return new ChannelState(name, type, owed, sending, sentAt, usage, failure);
  }

  public ChannelState withSending(@Nullable String notice, @Nullable Instant at) {
    return new ChannelState(name, type, pending, notice, at, usage, failure);
  }

  public ChannelState withOutcome(@Nullable Usage used, @Nullable Failure failed) {
    return new ChannelState(name, type, pending, sending, sentAt, used, failed);
  }
}
