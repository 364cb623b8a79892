package io.belfry.monitor.state.lease;

import io.belfry.monitor.state.Row;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The process that was made up for the present run of a member that gives none. Every receiver must
 * use the same, and the next run another, or it would be ignored as one that has ended.
 *
 * @param key that of the member's {@link LeaseId}
 */
public record GeneratedProcess(String key, String process) implements Row {
  public GeneratedProcess {
    Stream.of(key, process).forEach(Objects::requireNonNull);
  }
}
