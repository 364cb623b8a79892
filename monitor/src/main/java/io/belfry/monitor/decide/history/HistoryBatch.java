package io.belfry.monitor.decide.history;

import io.belfry.monitor.state.history.HistoryEntry;
import java.time.Instant;
import java.util.List;

/**
 * One write to the database. Repeating it changes nothing.
 *
 * @param version an entry replaces only one of a lower version
 * @param openFrom an entry that is open with a lower version than this has no incident any more. It
 *     is 0 while the leader cannot tell
 */
public record HistoryBatch(long version, List<HistoryEntry> entries, long openFrom, Instant at) {}
