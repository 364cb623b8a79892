package io.belfry.monitor.history;

import io.belfry.monitor.state.history.HistoryEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a {@link HistoryQuery}, newest first.
 *
 * @param next where the next page begins; absent on the last
 */
public record HistoryPage(List<HistoryEntry> entries, HistoryQuery.@Nullable Position next) {}
