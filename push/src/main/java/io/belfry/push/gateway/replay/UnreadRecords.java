package io.belfry.push.gateway.replay;

import io.belfry.push.message.LogRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A window's newest records, on the heap until every event loop has them. So no loop needs a copy,
 * and a burst that is larger than the replay buffer still reaches open connections. Guarded by its
 * {@link ReplayWindow}.
 */
final class UnreadRecords {
  private static final int BYTES_PER_RECORD = 80;
  private static final int BYTES_PER_NAME = 64;

  /** The bytes that all windows together may still add. */
  private final AtomicLong freeBytes;

  private List<LogRecord> records = new ArrayList<>();

  UnreadRecords(AtomicLong freeBytes) {
    this.freeBytes = freeBytes;
  }

  int size() {
    return records.size();
  }

  /** Drops them all if there is no room. Sessions then read from the replay buffer. */
  void add(LogRecord record) {
    records.add(record);
    if (freeBytes.addAndGet(-weight(record)) < 0) {
      keepNewest(0);
    }
  }

  List<LogRecord> copy(int first, int count) {
    return new ArrayList<>(records.subList(first, first + count));
  }

  void keepNewest(long count) {
    if (count >= records.size()) {
      return;
    }
    int dropped = records.size() - (int) count;
    long freed = 0;
    for (int i = 0; i < dropped; i++) {
      freed += weight(records.get(i));
    }
    freeBytes.addAndGet(freed);
    records = copy(dropped, (int) count);
  }

  /** The names count again, because the record keeps them decoded. */
  private static long weight(LogRecord record) {
    int names = record.size() - record.contentSize();
    return BYTES_PER_RECORD + record.size() + names + (long) BYTES_PER_NAME * record.nameCount();
  }
}
