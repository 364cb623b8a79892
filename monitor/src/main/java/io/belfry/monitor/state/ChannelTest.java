package io.belfry.monitor.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks the leader to send a test notice. The asking process creates and deletes the node, and the
 * leader fills it in.
 *
 * @param taken set before the leader sends, so that no later leader sends it again
 * @param results absent until every send has ended
 */
public record ChannelTest(
    String key, List<String> channels, boolean taken, @Nullable List<Outcome> results)
    implements Row {
  /** How one channel fared. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Outcome(String channel, boolean ok, @Nullable String error) {}

  public ChannelTest {
    requireNonNull(key);
    channels = List.copyOf(channels);
  }
}
