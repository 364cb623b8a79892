package io.belfry.push.log;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * An ordered, replayable log of opaque records. Partitions {@code 0} to {@code userPartitions() -
 * 1} are keyed by user; one more, {@link #sharedPartition()}, holds topics and {@code everyone}.
 *
 * <p>Within an epoch a partition's offsets only rise. A store that is wiped or rolled back may give
 * an offset to another record. Once a process has detected that, all see a new epoch, or a hole
 * that reaches past the lost offsets. If none could detect it, a resume does: each record keeps the
 * time at which the store took it, and a cursor holds that time.
 *
 * <p>All processes that share a log see the same epochs, offsets and times. No method blocks, so
 * event loops may call any of them.
 */
public interface MessageLog extends AutoCloseable {
  /** A record bound for a partition. Nobody changes the array afterwards. */
  @SuppressWarnings("ArrayRecordComponent") // A copy per message would be the main cost.
  record Entry(int partition, byte[] record) {
    private static final int OVERHEAD_BYTES = 64;

    /** The memory that they take, roughly. */
    public static long bytes(List<Entry> entries) {
      long bytes = 0;
      for (Entry entry : entries) {
        bytes += entry.record().length + OVERHEAD_BYTES;
      }
      return bytes;
    }
  }

  /** The offset that a partition's next record will get. */
  record End(long epoch, long offset) {}

  int userPartitions();

  default int sharedPartition() {
    return userPartitions();
  }

  /**
   * Appends the entries, keeping their order within each partition. Success means that the log
   * holds them all. Failure comes within seconds, and means that it may hold any of them.
   */
  CompletableFuture<Void> append(List<Entry> entries);

  /** Asks the store itself, so the answer covers every append that succeeded before this call. */
  CompletableFuture<End> end(int partition);

  /**
   * Gives the reader a partition's replay window and then all that follows, through outages, until
   * the tail is closed. It may begin earlier. It reaches each {@link #end} of its epoch without
   * waiting for a later record. A process has at most one open tail per partition.
   */
  Tail tail(int partition, Reader reader);

  /** If not, a tail starts at the end, and whoever wants to replay has to keep it open. */
  default boolean keepsRecords() {
    return true;
  }

  /** Whether the store answered recently. */
  boolean reachable();

  @Override
  void close();

  /** An open read of one partition. A call to its reader that is under way may outlive it. */
  interface Tail extends AutoCloseable {
    @Override
    void close();
  }

  /**
   * Called on any thread, but one call at a time and in order, perhaps from inside {@link #append}
   * or {@link #tail}. It must not block.
   */
  interface Reader {
    /**
     * Records follow from this offset on. Called first, and again after a new epoch, or after
     * records that were trimmed or lost. Within an epoch the offset never goes back.
     */
    void start(long epoch, long offset);

    /** The record at the next offset, and when the store took it, by a clock that may jump. */
    void record(byte[] record, long appendedAtMillis);

    /**
     * Ends a batch of calls, so that the reader can pass the records on together.
     *
     * @param caughtUp whether, since the last {@link #start}, the tail has reached the end that the
     *     partition had at that moment; an empty partition reports this too
     */
    void flush(boolean caughtUp);
  }
}
