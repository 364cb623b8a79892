package io.belfry.monitor.state.lease;

import io.belfry.monitor.state.Row;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A running process that takes heartbeats, and its answer to a {@link Poll}. Its node is ephemeral.
 *
 * @param key new for each session
 * @param silenceMillis in the poll's order; {@link #NEVER} for a member that it has not heard
 */
public record ReceiverNode(String key, String name, @Nullable String poll, List<Long> silenceMillis)
    implements Row {
  public static final long NEVER = -1;

  public ReceiverNode {
    Stream.of(key, name).forEach(Objects::requireNonNull);
    silenceMillis = List.copyOf(silenceMillis);
  }
}
