package io.belfry.push.gateway;

import io.belfry.push.message.LogRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * A spool's messages by user or topic. They are indexed only once somebody resumes, which keeps the
 * work off the live path. Guarded by its {@link Window}.
 */
final class RecipientIndex {
  private static final int PAGE_RECORDS = 256;

  /** A page is a copy, and what a full socket leaves of it is copied again later. */
  private static final int PAGE_BYTES = 2 * Wire.FRAME_BYTES;

  /** The first client to resume in a full window must not hold up its event loop for long. */
  private static final int INDEXED_BYTES_PER_PAGE = 1 << 20;

  /** All the wanted records below the offset {@code end}, in order. */
  record Page(List<LogRecord> records, long end) {}

  private final Spool spool;
  private final Map<String, Positions> byName = new HashMap<>();

  /** The records below this position are indexed. */
  private long indexedTo;

  RecipientIndex(Spool spool) {
    this.spool = spool;
  }

  /** Called for each record, oldest first, before the spool drops it. */
  void forget(long position) {
    if (position >= indexedTo) {
      return;
    }
    for (String name : recipients(position)) {
      Positions positions = Objects.requireNonNull(byName.get(name));
      positions.removeFirst();
      if (positions.size() == 0) {
        byName.remove(name);
      }
    }
  }

  /** The first page of the names' records from one offset up to another. It may be empty. */
  Page page(List<String> names, long from, long wantedTo) {
    indexMore();
    long to =
        indexedTo == spool.end()
            ? wantedTo
            : Math.min(wantedTo, Math.max(from, spool.offset(indexedTo)));
    List<LogRecord> found = new ArrayList<>();
    long bytes = 0;
    for (long position : earliest(names, from)) {
      long offset = spool.offset(position);
      if (offset >= to) {
        break;
      }
      if (found.size() == PAGE_RECORDS || bytes >= PAGE_BYTES) {
        return new Page(found, offset);
      }
      found.add(spool.record(position));
      bytes += spool.size(position);
    }
    return new Page(found, to);
  }

  /** One more for each name than a page takes, which shows where the next page begins. */
  private long[] earliest(List<String> names, long from) {
    LongStream.Builder candidates = LongStream.builder();
    for (String name : names) {
      Positions positions = byName.get(name);
      if (positions != null) {
        int first = positions.search(spool, from);
        for (int i = first; i < positions.size() && i <= first + PAGE_RECORDS; i++) {
          candidates.add(positions.get(i));
        }
      }
    }
    return candidates.build().sorted().toArray();
  }

  private void indexMore() {
    indexedTo = Math.max(indexedTo, spool.start());
    long limit = Math.min(spool.end(), indexedTo + INDEXED_BYTES_PER_PAGE);
    for (; indexedTo < limit; indexedTo = spool.after(indexedTo)) {
      for (String name : recipients(indexedTo)) {
        byName.computeIfAbsent(name, n -> new Positions()).add(indexedTo);
      }
    }
  }

  private List<String> recipients(long position) {
    LogRecord record = spool.record(position);
    return record.kind() == LogRecord.Kind.DISCONNECT ? List.of() : record.names();
  }
}
