package io.belfry.push.log;

import io.belfry.push.log.MessageLog.Reader;
import io.micrometer.core.instrument.Counter;

/**
 * The position of one open tail of a remote log. It calls the tail's {@link Reader} as that
 * interface requires. The log's reading thread owns it.
 */
public final class TailState {
  private static final long UNKNOWN = Long.MAX_VALUE;

  private final int partition;
  private final Reader reader;
  private final Counter recordsRead;
  private volatile boolean closed;
  private boolean started;
  private long epoch;
  private long next;
  private long endAtStart = UNKNOWN;
  private boolean unflushed;

  public TailState(int partition, Reader reader, Counter recordsRead) {
    this.partition = partition;
    this.reader = reader;
    this.recordsRead = recordsRead;
  }

  public int partition() {
    return partition;
  }

  public boolean isInEpoch(long currentEpoch) {
    return started && epoch == currentEpoch;
  }

  /** The offset of the record that the reader expects. */
  public long next() {
    return next;
  }

  /** The tail then needs {@link #setEnd} before it can count as caught up. */
  public void start(long newEpoch, long offset) {
    started = true;
    epoch = newEpoch;
    next = offset;
    endAtStart = UNKNOWN;
    if (!closed) {
      reader.start(newEpoch, offset);
    }
  }

  public boolean needsEnd() {
    return endAtStart == UNKNOWN;
  }

  /** Only the first end after a start counts. */
  public void setEnd(long offset) {
    if (needsEnd()) {
      endAtStart = offset;
      unflushed = true;
    }
  }

  /** A record past the expected offset means a hole, so the reader is started again there. */
  public void record(long offset, byte[] record, long appendedAtMillis) {
    if (closed || offset < next) {
      return;
    }
    skipTo(offset);
    next++;
    recordsRead.increment();
    unflushed = true;
    reader.record(record, appendedAtMillis);
  }

  /** Skips offsets that hold no record, and starts the reader again after them. */
  public void skipTo(long offset) {
    if (offset > next) {
      start(epoch, offset);
    }
  }

  public void flush() {
    if (unflushed && !closed) {
      unflushed = false;
      reader.flush(next >= endAtStart);
    }
  }

  /** Any thread may call this. */
  void close() {
    closed = true;
  }
}
