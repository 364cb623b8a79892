package io.belfry.push.gateway.replay;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Small blocks of one size outside the heap, each known by a number. A buffer for each record would
 * put an object on the heap for each. Not thread-safe.
 *
 * <p>A page is taken only when all others are full, and given back when it is empty. So the pool
 * never holds more than was in use at one time.
 */
final class BlockPool {
  static final int BLOCK_BYTES = 128;

  private static final int BLOCKS_PER_PAGE = Long.SIZE;
  private static final int PAGE_BYTES = BLOCKS_PER_PAGE * BLOCK_BYTES;
  private static final long ALL_USED = -1;

  /** One arena of 256 KB chunks with no caches, since one thread allocates and any may free. */
  private static final ByteBufAllocator PAGES =
      new PooledByteBufAllocator(true, 0, 1, PAGE_BYTES, 5, 0, 0, false);

  private @Nullable ByteBuf[] pages = new ByteBuf[1];

  /** For each page, one bit for each block. */
  private long[] used = new long[1];

  private final BitSet pagesInUse = new BitSet();
  private final BitSet pagesWithRoom = new BitSet();
  private int filling;

  /**
   * @throws OutOfMemoryError if the JVM allows no more memory outside the heap
   */
  int allocate() {
    if (!pagesWithRoom.get(filling)) {
      filling = pagesWithRoom.isEmpty() ? addPage() : pagesWithRoom.nextSetBit(0);
    }
    int slot = Long.numberOfTrailingZeros(~used[filling]);
    used[filling] |= 1L << slot;
    if (used[filling] == ALL_USED) {
      pagesWithRoom.clear(filling);
    }
    return filling * BLOCKS_PER_PAGE + slot;
  }

  void free(int block) {
    int page = block / BLOCKS_PER_PAGE;
    used[page] &= ~(1L << (block % BLOCKS_PER_PAGE));
    pagesWithRoom.set(page, used[page] != 0);
    if (used[page] == 0) {
      page(block).release();
      pages[page] = null;
      pagesInUse.clear(page);
    }
  }

  /** The buffer that holds the block, from {@link #start} on. */
  ByteBuf page(int block) {
    return requireNonNull(pages[block / BLOCKS_PER_PAGE]);
  }

  static int start(int block) {
    return block % BLOCKS_PER_PAGE * BLOCK_BYTES;
  }

  private int addPage() {
    int page = pagesInUse.nextClearBit(0);
    if (page == pages.length) {
      used = Arrays.copyOf(used, 2 * page);
      pages = Arrays.copyOf(pages, 2 * page);
    }
    pages[page] = PAGES.directBuffer(PAGE_BYTES, PAGE_BYTES);
    pagesInUse.set(page);
    pagesWithRoom.set(page);
    return page;
  }
}
