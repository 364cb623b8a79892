package io.belfry.push.gateway.replay;

import static io.belfry.push.gateway.replay.BlockPool.BLOCK_BYTES;
import static io.belfry.push.gateway.replay.BlockPool.start;
import static java.util.Objects.requireNonNull;

import io.belfry.push.message.LogRecord;

/**
 * One partition's records, in order, outside the heap. On the heap each would outlive the young
 * collections, and a full collection would stop the process after every hundred megabytes of
 * messages.
 *
 * <p>A record is a chain of blocks, and its <i>position</i> is the first of them. It is freed when
 * each of its recipients has released it, wherever it lies. Guarded by its {@link ReplayBuffer}.
 */
final class OffHeapRecords {
  static final int NONE = -1;

  // Every block begins with the number of the next one.
  private static final int NEXT_BLOCK = 0;
  private static final int LINK_BYTES = 4;

  // A record's first block goes on with these.
  private static final int SIZE = 4;
  private static final int OFFSET = 8;
  private static final int APPENDED_AT = 16;
  private static final int READ_AT = 24;
  private static final int NAME_COUNT = 32;
  private static final int REFERENCES = 36;
  private static final int OLDER = 40;
  private static final int NEWER = 44;
  private static final int HEADER_BYTES = 48;

  private final BlockPool blocks;
  private int oldest = NONE;
  private int newest = NONE;

  OffHeapRecords(BlockPool blocks) {
    this.blocks = blocks;
  }

  /** The position of the oldest record, or {@link #NONE}. */
  int oldest() {
    return oldest;
  }

  /** Returns the record's position. If memory runs out, nothing has changed. */
  int add(LogRecord record, byte[] stored, long readAt) {
    int position = allocateChain(footprint(stored.length) / BLOCK_BYTES);
    int start = start(position);
    blocks
        .page(position)
        .setInt(start + SIZE, stored.length)
        .setLong(start + OFFSET, record.offset())
        .setLong(start + APPENDED_AT, record.timeMillis())
        .setLong(start + READ_AT, readAt)
        .setInt(start + NAME_COUNT, record.nameCount())
        .setInt(start + REFERENCES, record.nameCount());
    for (int done = 0, block = position; block != NONE; block = getInt(block, NEXT_BLOCK)) {
      int skip = block == position ? HEADER_BYTES : LINK_BYTES;
      int part = Math.min(stored.length - done, BLOCK_BYTES - skip);
      blocks.page(block).setBytes(start(block) + skip, stored, done, part);
      done += part;
    }
    join(newest, position);
    join(position, NONE);
    return position;
  }

  /** A copy, which stays valid after the record is freed. */
  LogRecord record(int position) {
    byte[] stored = new byte[getInt(position, SIZE)];
    for (int done = 0, block = position; block != NONE; block = getInt(block, NEXT_BLOCK)) {
      int skip = block == position ? HEADER_BYTES : LINK_BYTES;
      int part = Math.min(stored.length - done, BLOCK_BYTES - skip);
      blocks.page(block).getBytes(start(block) + skip, stored, done, part);
      done += part;
    }
    return requireNonNull(LogRecord.read(stored, offset(position), getLong(position, APPENDED_AT)));
  }

  long offset(int position) {
    return getLong(position, OFFSET);
  }

  /** When this gateway read the record, by its monotonic clock. */
  long readAt(int position) {
    return getLong(position, READ_AT);
  }

  /** The memory that the record takes. */
  int bytes(int position) {
    return footprint(getInt(position, SIZE));
  }

  /** That memory, split among the record's recipients. */
  int bytesPerName(int position) {
    return bytes(position) / getInt(position, NAME_COUNT);
  }

  /** Called once for each of the record's names. Returns the bytes freed. */
  int release(int position) {
    int references = getInt(position, REFERENCES) - 1;
    if (references > 0) {
      setInt(position, REFERENCES, references);
      return 0;
    }
    int freed = bytes(position);
    join(getInt(position, OLDER), getInt(position, NEWER));
    freeChain(position);
    return freed;
  }

  private void join(int older, int newer) {
    if (older == NONE) {
      oldest = newer;
    } else {
      setInt(older, NEWER, newer);
    }
    if (newer == NONE) {
      newest = older;
    } else {
      setInt(newer, OLDER, older);
    }
  }

  private int allocateChain(int length) {
    int first = NONE;
    try {
      for (int i = 0; i < length; i++) {
        int block = blocks.allocate();
        setInt(block, NEXT_BLOCK, first);
        first = block;
      }
      return first;
    } catch (OutOfMemoryError e) {
      freeChain(first);
      throw e;
    }
  }

  private void freeChain(int first) {
    for (int block = first; block != NONE; ) {
      int next = getInt(block, NEXT_BLOCK);
      blocks.free(block);
      block = next;
    }
  }

  private int getInt(int block, int field) {
    return blocks.page(block).getInt(start(block) + field);
  }

  private long getLong(int block, int field) {
    return blocks.page(block).getLong(start(block) + field);
  }

  private void setInt(int block, int field, int value) {
    blocks.page(block).setInt(start(block) + field, value);
  }

  private static int footprint(int size) {
    int perBlock = BLOCK_BYTES - LINK_BYTES;
    return (HEADER_BYTES - LINK_BYTES + size + perBlock - 1) / perBlock * BLOCK_BYTES;
  }
}
