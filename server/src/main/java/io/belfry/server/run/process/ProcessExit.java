package io.belfry.server.run.process;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a program ended.
 *
 * @param status as a shell gives it: 128 plus the number of a fatal signal
 * @param sinceStopSignal the time since {@code run} last got SIGTERM or SIGINT, if it ever did
 */
public record ProcessExit(int status, @Nullable Duration sinceStopSignal) {
  static final int BY_SIGNAL = 128;
  private static final int BY_SIGINT = BY_SIGNAL + 2;
  private static final int BY_SIGTERM = BY_SIGNAL + 15;
  private static final int BY_LAST_SIGNAL = BY_SIGNAL + 64;

  /** A program that fails later than this had ignored the signal. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  /** Whether SIGTERM or SIGINT ended the program, whoever sent it. */
  static boolean isStopSignalStatus(int status) {
    return status == BY_SIGINT || status == BY_SIGTERM;
  }

  /** Whether a stop signal to {@code run} ended the program outright. */
  public boolean killedOnRequest() {
    return sinceStopSignal != null && isStopSignalStatus(status);
  }

  /**
   * Whether the program stopped because {@code run} was asked to. Many do that with a status of
   * their own (rsync gives 20). One that had to be killed, or crashed while stopping, is a death.
   */
  public boolean stoppedOnRequest() {
    if (sinceStopSignal == null) {
      return false;
    }
    boolean bySignal = status > BY_SIGNAL && status <= BY_LAST_SIGNAL;
    return bySignal ? isStopSignalStatus(status) : sinceStopSignal.compareTo(STOP_TIMEOUT) <= 0;
  }
}
