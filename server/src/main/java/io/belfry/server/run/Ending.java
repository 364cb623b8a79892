package io.belfry.server.run;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a program ended.
 *
 * @param status as a shell gives it: 128 plus the number of a fatal signal
 * @param sinceStopSignal the time since {@code run} last got SIGTERM or SIGINT, if it ever did
 */
public record Ending(int status, @Nullable Duration sinceStopSignal) {
  static final int BY_SIGNAL = 128;
  private static final int BY_SIGINT = BY_SIGNAL + 2;
  private static final int BY_SIGTERM = BY_SIGNAL + 15;
  private static final int BY_LAST_SIGNAL = BY_SIGNAL + 64;

  /** A program that fails later than this had ignored the signal. */
  private static final Duration TIME_TO_OBEY = Duration.ofSeconds(10);

  /** Whether SIGTERM or SIGINT ended the program, whoever sent it. */
  static boolean byStopSignal(int status) {
    return status == BY_SIGINT || status == BY_SIGTERM;
  }

  /**
   * Whether the program stopped because {@code run} was asked to. Many do that with a status of
   * their own (rsync gives 20), but one that had to be killed, or crashed on the way, did not obey.
   */
  public boolean obeyedStopSignal() {
    if (sinceStopSignal == null) {
      return false;
    }
    boolean bySignal = status > BY_SIGNAL && status <= BY_LAST_SIGNAL;
    return bySignal ? byStopSignal(status) : sinceStopSignal.compareTo(TIME_TO_OBEY) <= 0;
  }
}
