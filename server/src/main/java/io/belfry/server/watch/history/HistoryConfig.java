package io.belfry.server.watch.history;

import io.belfry.server.config.Section;
import java.time.Duration;

/** The {@code history} section. */
public record HistoryConfig(Duration keep) {
  public static HistoryConfig read(Section root) {
    return new HistoryConfig(root.section("history").positiveDuration("keep", Duration.ofDays(90)));
  }
}
