package io.belfry.monitor.channel;

import java.time.Duration;

/**
 * Why a channel did not take a notice, and what to do next. The message holds no secret and may be
 * shown anywhere. There is never a cause, because libraries put URLs and passwords in theirs.
 */
public final class ChannelFailure extends Exception {
  private static final long serialVersionUID = 1;

  /** What a failure means for the notice. */
  public enum Verdict {
    /** It may be temporary: try again, no sooner than {@link #retryAfter()}. */
    RETRY,
    /** It lasts until somebody fixes a setting: keep the alerts, and report it at once. */
    PERMANENT,
    /**
     * Some recipients took it and the rest refuse permanently: it counts as delivered; report it.
     */
    PARTIAL
  }

  private final Verdict verdict;
  private final Duration retryAfter;
  private final boolean reachedSome;

  private ChannelFailure(
      Verdict verdict, String message, Duration retryAfter, boolean reachedSome) {
    super(message, null, false, false);
    this.verdict = verdict;
    this.retryAfter = retryAfter;
    this.reachedSome = reachedSome;
  }

  public static ChannelFailure retry(String message) {
    return retryAfter(message, Duration.ZERO);
  }

  public static ChannelFailure retryAfter(String message, Duration wait) {
    return new ChannelFailure(Verdict.RETRY, message, wait, false);
  }

  /** Providers count messages by the minute, so the retry waits that long. */
  public static ChannelFailure throttled(String message) {
    return retryAfter(message + ": too many messages", Duration.ofMinutes(1));
  }

  /** Some recipients took the notice in this attempt, and it is to be retried for others. */
  public static ChannelFailure retryForRest(String message, Duration wait) {
    return new ChannelFailure(Verdict.RETRY, message, wait, true);
  }

  public static ChannelFailure permanent(String message) {
    return new ChannelFailure(Verdict.PERMANENT, message, Duration.ZERO, false);
  }

  public static ChannelFailure partial(String message) {
    return new ChannelFailure(Verdict.PARTIAL, message, Duration.ZERO, true);
  }

  /**
   * An exception that no channel expects. Only its class is named, since its message may quote a
   * URL.
   */
  public static ChannelFailure unexpected(Throwable fault) {
    return retry("failed with " + fault.getClass().getName());
  }

  public Verdict verdict() {
    return verdict;
  }

  /** The least wait that the provider asks for; zero if it names none. */
  public Duration retryAfter() {
    return retryAfter;
  }

  /** Whether anybody got a message, so that the attempt counts towards pace and daily limit. */
  public boolean reachedSome() {
    return reachedSome;
  }

  /** The message, which is never null. */
  public String reason() {
    return String.valueOf(getMessage());
  }
}
