package io.belfry.monitor.decide.history;

import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.monitor.state.table.Table;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The finished entries that wait in ZooKeeper for the database, up to a number of bytes. */
final class HistoryBacklog {
  /** An embedded ZooKeeper holds each entry once more, on the same heap. */
  static final long MAX_BYTES = 16 << 20;

  /** This also keeps the folder's listing under ZooKeeper's 1 MB for a reply. */
  private static final int ENTRY_BYTES = 600;

  private static final int TOLD_BYTES = 100;

  private final Table<HistoryEntry> table;
  private long bytes;

  HistoryBacklog(Table<HistoryEntry> table) {
    this.table = table;
    bytes = table.all().stream().mapToLong(HistoryBacklog::bytes).sum();
  }

  /** About what it takes on the heap. */
  static int bytes(HistoryEntry entry) {
    Facts facts = entry.facts();
    String note = entry.ack() == null ? null : entry.ack().note();
    int characters =
        Stream.of(entry.group(), entry.member(), facts.host(), facts.detail(), facts.output(), note)
            .filter(Objects::nonNull)
            .mapToInt(String::length)
            .sum();
    int told = entry.told() == null ? 0 : entry.told().size();
    return ENTRY_BYTES + 2 * characters + TOLD_BYTES * told;
  }

  /** Returns false if there is no room. */
  boolean add(HistoryEntry entry) {
    int more = bytes(entry);
    if (bytes + more > MAX_BYTES) {
      return false;
    }
    bytes += more;
    table.put(entry);
    return true;
  }

  /** Removes it, unless what waits under its id is a later version. */
  void remove(HistoryEntry written) {
    if (table.get(written.key()).filter(written::equals).isPresent()) {
      bytes -= bytes(written);
      table.remove(written.key());
    }
  }

  boolean isEmpty() {
    return table.size() == 0;
  }

  List<HistoryEntry> oldestFirst() {
    return table.all();
  }
}
