package io.belfry.push.log.memory;

import io.belfry.push.log.MessageLog;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A log that ends with its process, so each instance is a new epoch. It only puts records in order:
 * the replay windows of the process's gateway store them.
 *
 * <p>It has no thread. Readers are called by whoever appends, under this log's lock.
 */
public final class MemoryLog implements MessageLog {
  private final InstantSource clock;
  private final long epoch = new SecureRandom().nextLong();
  private final long[] endOffsets;
  private final AtomicReferenceArray<@Nullable Reader> readers;
  private final BitSet unflushed = new BitSet();

  public MemoryLog(int userPartitions, InstantSource clock) {
    this.clock = clock;
    endOffsets = new long[userPartitions + 1];
    readers = new AtomicReferenceArray<>(userPartitions + 1);
  }

  @Override
  public int userPartitions() {
    return endOffsets.length - 1;
  }

  @Override
  public boolean keepsRecords() {
    return false;
  }

  @Override
  public synchronized CompletableFuture<Void> append(List<Entry> entries) {
    long now = clock.millis();
    for (Entry entry : entries) {
      int partition = entry.partition();
      endOffsets[partition]++;
      Reader reader = readers.get(partition);
      if (reader != null) {
        reader.record(entry.record(), now);
        unflushed.set(partition);
      }
    }
    for (int p = unflushed.nextSetBit(0); p >= 0; p = unflushed.nextSetBit(p + 1)) {
      unflushed.clear(p);
      Reader reader = readers.get(p);
      if (reader != null) {
        reader.flush(true);
      }
    }
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public synchronized CompletableFuture<End> end(int partition) {
    return CompletableFuture.completedFuture(new End(epoch, endOffsets[partition]));
  }

  @Override
  public synchronized Tail tail(int partition, Reader reader) {
    reader.start(epoch, endOffsets[partition]);
    readers.set(partition, reader);
    reader.flush(true);
    return () -> readers.compareAndSet(partition, reader, null);
  }

  @Override
  public boolean reachable() {
    return true;
  }

  @Override
  public void close() {}
}
