package io.belfry.push.gateway.replay;

import io.belfry.push.message.LogRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One partition's records, and its losses, by user or topic. Guarded by its {@link ReplayBuffer}.
 */
public final class RecipientIndex {
  private static final int PAGE_RECORDS = 256;

  /** Two frames. A page is a copy, and what a full socket does not take is copied again. */
  private static final int PAGE_BYTES = 128 << 10;

  /**
   * All the wanted messages below the offset {@code end}, in order.
   *
   * @param disconnected whether the record at {@code end} is a disconnect
   */
  public record Page(List<LogRecord> records, long end, boolean disconnected) {}

  private record Candidate(long offset, int position) {}

  final OffHeapRecords records;
  private Map<String, RecipientQueue> byName = new HashMap<>();

  /** Below this offset, anybody's records may be missing. */
  private long start;

  RecipientIndex(OffHeapRecords records) {
    this.records = records;
  }

  @Nullable RecipientQueue find(String name) {
    return byName.get(name);
  }

  RecipientQueue create(String name) {
    RecipientQueue queue = new RecipientQueue(this, name);
    byName.put(name, queue);
    return queue;
  }

  /** Removes an empty queue. What it has dropped then counts as lost for every recipient. */
  void forget(RecipientQueue queue) {
    byName.remove(queue.name);
    start = Math.max(start, queue.droppedTo);
  }

  Collection<RecipientQueue> queues() {
    return byName.values();
  }

  /** Called once all queues are empty. */
  void restartAt(long offset) {
    byName = new HashMap<>();
    start = offset;
  }

  /** Whether a record for one of the names, at or after the offset, may have been dropped. */
  boolean hasLost(List<String> names, long from) {
    for (String name : names) {
      RecipientQueue queue = byName.get(name);
      if (queue != null && from < queue.droppedTo) {
        return true;
      }
    }
    return from < start;
  }

  /** The first page of the names' records from one offset up to another. It may be empty. */
  Page page(List<String> names, long from, long to) {
    List<LogRecord> found = new ArrayList<>();
    long bytes = 0;
    for (Candidate next : firstCandidates(names, from)) {
      if (next.offset() >= to) {
        break;
      }
      if (found.size() == PAGE_RECORDS || bytes >= PAGE_BYTES) {
        return new Page(found, next.offset(), false);
      }
      LogRecord record = records.record(next.position());
      if (record.kind() == LogRecord.Kind.DISCONNECT) {
        return new Page(found, next.offset(), true);
      }
      found.add(record);
      bytes += record.size();
    }
    return new Page(found, to, false);
  }

  /** One more for each name than a page takes, which shows where the next page begins. */
  private List<Candidate> firstCandidates(List<String> names, long from) {
    List<Candidate> candidates = new ArrayList<>();
    for (String name : names) {
      RecipientQueue queue = byName.get(name);
      if (queue != null) {
        int first = queue.search(from);
        for (int i = first; i < queue.size() && i <= first + PAGE_RECORDS; i++) {
          candidates.add(new Candidate(records.offset(queue.get(i)), queue.get(i)));
        }
      }
    }
    candidates.sort(Comparator.comparingLong(Candidate::offset));
    return candidates;
  }
}
