package io.belfry.push.gateway;

import io.belfry.push.log.MessageLog;
import io.belfry.push.message.LogRecord;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The recent records of one partition, with no holes. The log's thread adds to it and event loops
 * pull from it, so nothing queues up between them. Thread-safe; calls out of it hold no lock.
 */
final class Window implements MessageLog.Reader {
  private static final Logger LOG = LoggerFactory.getLogger(Window.class);
  private static final int SLICE_RECORDS = 4096;
  private static final int RECORD_OVERHEAD_BYTES = 80;
  private static final int INDEX_BYTES_PER_NAME = 112;

  /** One event loop's place in the window. */
  static final class Follower {
    private final Runnable onChange;
    private boolean placed;
    private long epoch;
    private long next;

    Follower(Runnable onChange) {
      this.onChange = onChange;
    }
  }

  /** Consecutive records from the offset {@code from}, in a window that begins at {@code start}. */
  record Slice(long epoch, long start, long from, List<LogRecord> records, boolean more) {}

  private final InstantSource clock;
  private final LongConsumer onResize;
  private final List<Follower> followers = new CopyOnWriteArrayList<>();

  private final Spool spool = new Spool();
  private RecipientIndex index = new RecipientIndex(spool);

  /** The newest records again, until every event loop has them, so that none needs a copy. */
  private List<LogRecord> unread = new ArrayList<>();

  private boolean closed;
  private boolean started;
  private long epoch;
  private long start;
  private long end;
  private long bytes;
  private boolean caughtUp;
  private long newestAppendedAt = Long.MIN_VALUE;

  /**
   * A store that restarts from disk shows old records again under a new epoch. They are dropped, so
   * that open connections can go on from the window's start without a repeat.
   */
  private boolean droppingRepeats;

  /** The listener hears by how many bytes the window has grown or shrunk. */
  Window(InstantSource clock, LongConsumer onResize) {
    this.clock = clock;
    this.onResize = onResize;
  }

  @Override
  public void start(long newEpoch, long offset) {
    long freed;
    synchronized (this) {
      droppingRepeats |= started && newEpoch != epoch;
      started = true;
      caughtUp = false;
      epoch = newEpoch;
      freed = restartAt(offset);
    }
    onResize.accept(-freed);
  }

  @Override
  public void record(byte[] stored, long appendedAtMillis) {
    onResize.accept(add(stored, appendedAtMillis));
  }

  @Override
  public void flush(boolean nowCaughtUp) {
    synchronized (this) {
      caughtUp = nowCaughtUp;
      droppingRepeats &= !caughtUp;
      letGoOfRead();
    }
    for (Follower follower : followers) {
      follower.onChange.run();
    }
  }

  List<Follower> followers() {
    return followers;
  }

  synchronized long bytes() {
    return bytes;
  }

  /**
   * What the follower has not seen; a new one starts at the end. Null until the log has spoken, and
   * for one that has left.
   */
  synchronized @Nullable Slice read(Follower follower) {
    if (!started || droppingRepeats || !followers.contains(follower)) {
      return null;
    }
    long from =
        !follower.placed ? end : follower.epoch == epoch ? Math.max(follower.next, start) : start;
    int count = (int) Math.max(0, Math.min(end - from, SLICE_RECORDS));
    int first = count == 0 ? 0 : unread.size() - (int) (end - from);
    List<LogRecord> slice = new ArrayList<>(unread.subList(first, first + count));
    follower.placed = true;
    follower.epoch = epoch;
    follower.next = from + count;
    letGoOfRead();
    return new Slice(epoch, start, from, slice, follower.next < end);
  }

  /** A page of the names' messages, or null if the window no longer reaches back that far. */
  synchronized RecipientIndex.@Nullable Page page(
      long wantedEpoch, List<String> names, long from, long to) {
    return wantedEpoch != epoch || from < start ? null : index.page(names, from, to);
  }

  synchronized boolean isIn(long wantedEpoch) {
    return wantedEpoch == epoch;
  }

  synchronized boolean hasTrimmed(long wantedEpoch, long offset) {
    return wantedEpoch == epoch && offset < start;
  }

  /** Drops records older than the time. Returns the bytes freed. */
  synchronized long expire(long oldestKeptMillis) {
    return dropWhile(firstUnread(), position -> spool.timeMillis(position) < oldestKeptMillis);
  }

  /** Frees about that many bytes, and returns how many. */
  synchronized long shed(long wanted, boolean evenUnread) {
    long goal = bytes - wanted;
    return dropWhile(evenUnread ? end : firstUnread(), position -> bytes > goal);
  }

  /** Frees the memory, and takes no more from a call of the log that was still under way. */
  synchronized void close() {
    closed = true;
    restartAt(end);
  }

  private synchronized long add(byte[] stored, long appendedAtMillis) {
    droppingRepeats &= appendedAtMillis <= newestAppendedAt;
    newestAppendedAt = Math.max(newestAppendedAt, appendedAtMillis);
    if (droppingRepeats || closed) {
      start = ++end;
      return 0;
    }
    // A live record ages by our own clock, since the store's may be set differently.
    LogRecord record = LogRecord.read(stored, end, caughtUp ? clock.millis() : appendedAtMillis);
    if (record == null) {
      LOG.warn("The log's record at offset {} is damaged or of a later version of Belfry", end);
      return -restartAt(end + 1); // It may have been for anybody, so all who need it get a gap.
    }
    try {
      spool.add(record, stored);
    } catch (OutOfMemoryError e) {
      LOG.warn("Out of direct memory, so a replay window was emptied. Lower limits.replay-window");
      return -restartAt(end + 1);
    }
    unread.add(record);
    end++;
    long weight = weight(stored.length, record.nameCount());
    bytes += weight;
    return weight;
  }

  private long restartAt(long offset) {
    long freed = bytes;
    spool.dropBefore(spool.end());
    index = new RecipientIndex(spool);
    unread = new ArrayList<>();
    bytes = 0;
    start = offset;
    end = offset;
    return freed;
  }

  /** Drops the oldest records, below the offset at most. Returns the bytes freed. */
  private long dropWhile(long limit, LongPredicate unwanted) {
    long before = bytes;
    long position = spool.start();
    for (; start < limit && unwanted.test(position); position = spool.after(position)) {
      index.forget(position);
      bytes -= weight(spool.size(position), spool.nameCount(position));
      start++;
    }
    spool.dropBefore(position);
    letGoOfRead();
    return before - bytes;
  }

  private void letGoOfRead() {
    int keep = (int) (end - Math.max(start, firstUnread()));
    if (keep < unread.size()) {
      unread = new ArrayList<>(unread.subList(unread.size() - keep, unread.size()));
    }
  }

  private long firstUnread() {
    long first = end;
    for (Follower follower : followers) {
      if (follower.placed) {
        first = Math.min(first, follower.epoch == epoch ? follower.next : start);
      }
    }
    return first;
  }

  private static long weight(int size, int names) {
    return RECORD_OVERHEAD_BYTES + size + (long) INDEX_BYTES_PER_NAME * names;
  }
}
