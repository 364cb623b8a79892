package io.belfry.monitor.history;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One page of the history. Each part that is present narrows it.
 *
 * @param group a family, such as {@code dubbo}, covers its matches
 * @param since inclusive
 */
public record HistoryQuery(
    @Nullable String group,
    @Nullable String member,
    @Nullable Instant since,
    @Nullable Position before,
    int limit) {

  /** A place in the order of the entries. With an empty id it comes before all of that time. */
  public record Position(Instant at, String id) {}
}
