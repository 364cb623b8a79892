package io.belfry.monitor.state;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A command from any process. The leader executes and deletes it. Executing it twice is harmless.
 */
public record LeaderRequest(String key, Action action, List<String> targets, @Nullable AckTerms ack)
    implements Row {
  /** Who acknowledges, and for how long from when the leader acts: its clock times all waits. */
  public record AckTerms(@Nullable String by, @Nullable String note, Duration length) {
    public AckTerms {
      Objects.requireNonNull(length);
    }
  }

  /** What is asked, which also says what the targets are. */
  public enum Action {
    /** Resolve the incidents with these ids. */
    FORGET,
    /** These channels have just accepted a test notice. */
    CHANNELS_WORK,
    /** The monitor with this name found the stored state wiped. */
    REPORT_LOSS,
    /** Withdraw the acknowledgements of the incidents with these ids. */
    END_ACK,
    /** Acknowledge the incidents with these ids. */
    ACK
  }

  public LeaderRequest {
    Stream.of(key, action).forEach(Objects::requireNonNull);
    targets = List.copyOf(targets);
  }

  public LeaderRequest(String key, Action action, List<String> targets) {
    this(key, action, targets, null);
  }
}
