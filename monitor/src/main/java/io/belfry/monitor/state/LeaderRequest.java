package io.belfry.monitor.state;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A command from any process. The leader executes and deletes it. Executing it twice is harmless.
 */
public record LeaderRequest(String key, Action action, List<String> targets) implements Row {
  /** What is asked, which also says what the targets are. */
  public enum Action {
    /** Resolve the incidents with these ids. */
    FORGET,
    /** These channels have just accepted a test notice. */
    CHANNELS_WORK,
    /** The monitor with this name found the stored state wiped. */
    REPORT_LOSS
  }

  public LeaderRequest {
    Stream.of(key, action).forEach(Objects::requireNonNull);
    targets = List.copyOf(targets);
  }
}
