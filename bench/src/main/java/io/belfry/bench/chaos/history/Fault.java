package io.belfry.bench.chaos.history;

import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One fault, which begins {@code delay} into its round and lasts for {@code hold}.
 *
 * @param peers the only kind that a network fault cuts the target off from, or null for all
 */
public record Fault(
    Action action,
    Component kind,
    String target,
    @Nullable Component peers,
    Duration delay,
    Duration hold) {

  /** What is done to the target. */
  public enum Action {
    /** SIGKILL, then a new process. */
    KILL,
    /** SIGTERM, then a new process. */
    STOP,
    /** SIGSTOP, then SIGCONT. */
    FREEZE,
    /** Its connections are closed, and new ones refused. */
    CUT,
    /** Its connections stay open and pass nothing. */
    SILENCE;

    public boolean endsProcess() {
      return this == KILL || this == STOP;
    }

    public boolean onNetwork() {
      return this == CUT || this == SILENCE;
    }
  }

  @Override
  public String toString() {
    String from = peers == null ? "" : " from " + peers;
    return "%s %s%s at %.1f s for %.1f s"
        .formatted(action, target, from, delay.toMillis() / 1e3, hold.toMillis() / 1e3)
        .toLowerCase(Locale.ROOT);
  }
}
