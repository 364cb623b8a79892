package io.belfry.push.gateway.replay;

import static java.util.Objects.requireNonNull;

import io.belfry.push.message.LogRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The records of all of a gateway's windows, within one budget of bytes. When it is full, the user
 * or topic that holds the most drops its oldest record, whichever partition it is in. Each
 * remembers what it has dropped, so only its own clients get a gap.
 *
 * <p>Thread-safe. Its lock guards every {@link RecipientIndex}, and is taken after a window's.
 */
final class ReplayBuffer {
  private static final Logger LOG = LoggerFactory.getLogger(ReplayBuffer.class);

  /** The cost of a position in an array that has room to grow. */
  private static final int BYTES_PER_NAME = 16;

  /** Expiry releases the lock after this many records, so that the log's thread can add. */
  private static final int EXPIRY_BATCH = 256;

  private final long budget;
  private final long emptyQueueBudget;
  private final BlockPool blocks = new BlockPool();
  private final EvictionOrder order = new EvictionOrder();
  private long bytes;

  /** An empty queue is kept, because it says how far its records were dropped. */
  private long emptyQueueBytes;

  ReplayBuffer(long budget, long emptyQueueBudget) {
    this.budget = budget;
    this.emptyQueueBudget = emptyQueueBudget;
  }

  synchronized long bytes() {
    return bytes;
  }

  RecipientIndex newIndex() {
    return new RecipientIndex(new OffHeapRecords(blocks));
  }

  /** Returns false if there was no memory for the record. */
  synchronized boolean add(RecipientIndex index, LogRecord record, byte[] stored, long now) {
    OffHeapRecords records = index.records;
    int position;
    try {
      position = records.add(record, stored, now);
    } catch (OutOfMemoryError e) {
      LOG.warn("Out of direct memory, so replay windows were cut. Lower limits.replay-window");
      shrinkTo(bytes / 2);
      return false;
    }
    bytes += records.bytes(position);
    int share = records.bytesPerName(position) + BYTES_PER_NAME;
    for (String name : record.names()) {
      RecipientQueue queue = index.find(name);
      if (queue == null) {
        queue = index.create(name);
        bytes += queue.overheadBytes();
      } else if (queue.bytes == 0) {
        emptyQueueBytes -= queue.overheadBytes();
        bytes += queue.overheadBytes();
      }
      queue.add(position);
      queue.bytes += share;
      bytes += BYTES_PER_NAME;
      order.update(queue);
    }
    shrinkTo(budget);
    return true;
  }

  synchronized boolean hasLost(RecipientIndex index, List<String> names, long from) {
    return index.hasLost(names, from);
  }

  /** Null if some of the names' records may be missing. */
  synchronized RecipientIndex.@Nullable Page page(
      RecipientIndex index, List<String> names, long from, long to) {
    return index.hasLost(names, from) ? null : index.page(names, from, to);
  }

  /** Drops all of a partition. Whoever needs what lies below the offset gets a gap. */
  synchronized void restartAt(RecipientIndex index, long offset) {
    for (RecipientQueue queue : index.queues()) {
      while (queue.bytes > 0) {
        dropOldest(queue);
      }
      removeEmptyQueue(queue);
    }
    index.restartAt(offset);
  }

  /** Drops some records that were read before that time. Returns whether there may be more. */
  synchronized boolean expireSome(RecipientIndex index, long oldestKept) {
    OffHeapRecords records = index.records;
    int left = EXPIRY_BATCH;
    for (; left > 0; left--) {
      int position = records.oldest();
      if (position == OffHeapRecords.NONE || records.readAt(position) >= oldestKept) {
        break;
      }
      for (String name : records.record(position).names()) {
        // A recipient that holds much may have dropped the record already.
        RecipientQueue queue = index.find(name);
        if (queue != null && queue.bytes > 0 && queue.get(0) == position) {
          dropOldest(queue);
        }
      }
    }
    forgetEmptyQueues();
    return left == 0;
  }

  private void shrinkTo(long goal) {
    while (bytes > goal) {
      dropOldest(requireNonNull(order.largest()));
    }
    forgetEmptyQueues();
  }

  private void dropOldest(RecipientQueue queue) {
    OffHeapRecords records = queue.index.records;
    int position = queue.get(0);
    queue.removeFirst();
    queue.droppedTo = records.offset(position) + 1;
    queue.bytes -= records.bytesPerName(position) + BYTES_PER_NAME;
    bytes -= records.release(position) + BYTES_PER_NAME;
    if (queue.bytes == 0) {
      bytes -= queue.overheadBytes();
      emptyQueueBytes += queue.overheadBytes();
    }
    order.update(queue);
  }

  private void forgetEmptyQueues() {
    while (emptyQueueBytes > emptyQueueBudget) {
      RecipientQueue queue = requireNonNull(order.longestEmpty());
      removeEmptyQueue(queue);
      queue.index.forget(queue);
    }
  }

  private void removeEmptyQueue(RecipientQueue empty) {
    order.remove(empty);
    emptyQueueBytes -= empty.overheadBytes();
  }
}
