package io.belfry.push.gateway;

import static java.util.Objects.requireNonNull;

import io.belfry.push.message.LogRecord;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;

/**
 * A window's records, end to end in pages outside the heap. On the heap each would outlive the
 * young collections, and so a full one would stop the process after every hundred megabytes of
 * messages. A record is found by its <i>position</i>, which counts bytes and never changes. Guarded
 * by its {@link Window}.
 */
final class Spool {
  private static final int PAGE_BYTES = 16 << 10;

  /** One arena of 256 KB chunks with no caches, since the log's thread takes and any may give. */
  private static final ByteBufAllocator PAGES =
      new PooledByteBufAllocator(true, 0, 1, PAGE_BYTES, 4, 0, 0, false);

  // The numbers before each record. They are aligned, so that none lies across two pages.
  private static final int OFFSET = 0;
  private static final int TIME = 8;
  private static final int SIZE = 16;
  private static final int NAME_COUNT = 20;
  private static final int HEADER_BYTES = 24;

  private final List<ByteBuf> pages = new ArrayList<>();
  private long firstPage;
  private long start;
  private long end;

  /** The position of the oldest record. */
  long start() {
    return start;
  }

  /** The position that the next record will get. */
  long end() {
    return end;
  }

  void add(LogRecord record, byte[] stored) {
    long next = end + footprint(stored.length);
    while ((firstPage + pages.size()) * PAGE_BYTES < next) {
      pages.add(PAGES.directBuffer(PAGE_BYTES, PAGE_BYTES));
    }
    page(end + OFFSET).setLong(within(end + OFFSET), record.offset());
    page(end + TIME).setLong(within(end + TIME), record.timeMillis());
    page(end + SIZE).setInt(within(end + SIZE), stored.length);
    page(end + NAME_COUNT).setInt(within(end + NAME_COUNT), record.nameCount());
    for (int done = 0; done < stored.length; ) {
      long at = end + HEADER_BYTES + done;
      int part = Math.min(stored.length - done, PAGE_BYTES - within(at));
      page(at).setBytes(within(at), stored, done, part);
      done += part;
    }
    end = next;
  }

  /** A copy, which stays good when the record has left. */
  LogRecord record(long position) {
    byte[] stored = new byte[size(position)];
    for (int done = 0; done < stored.length; ) {
      long at = position + HEADER_BYTES + done;
      int part = Math.min(stored.length - done, PAGE_BYTES - within(at));
      page(at).getBytes(within(at), stored, done, part);
      done += part;
    }
    return requireNonNull(LogRecord.read(stored, offset(position), timeMillis(position)));
  }

  long offset(long position) {
    return page(position + OFFSET).getLong(within(position + OFFSET));
  }

  long timeMillis(long position) {
    return page(position + TIME).getLong(within(position + TIME));
  }

  int size(long position) {
    return page(position + SIZE).getInt(within(position + SIZE));
  }

  int nameCount(long position) {
    return page(position + NAME_COUNT).getInt(within(position + NAME_COUNT));
  }

  long after(long position) {
    return position + footprint(size(position));
  }

  /** Drops the records below the position. An empty spool holds no memory. */
  void dropBefore(long position) {
    start = position;
    long firstKept = start / PAGE_BYTES;
    List<ByteBuf> spent =
        pages.subList(0, start == end ? pages.size() : (int) (firstKept - firstPage));
    spent.forEach(ByteBuf::release);
    spent.clear();
    firstPage = firstKept;
  }

  private ByteBuf page(long position) {
    return pages.get((int) (position / PAGE_BYTES - firstPage));
  }

  private static int within(long position) {
    return (int) (position % PAGE_BYTES);
  }

  private static long footprint(int size) {
    return (HEADER_BYTES + size + 7L) & -8L;
  }
}
