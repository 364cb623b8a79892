package io.belfry.push.gateway.replay;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the recipient that holds the most, to within a quarter. Queues of similar size share a
 * linked list, so each step takes constant time and allocates nothing. Guarded by its {@link
 * ReplayBuffer}.
 */
final class EvictionOrder {
  static final int UNLISTED = -1;

  private static final int EMPTY = 0;
  private static final int CLASSES_PER_DOUBLING = 4;
  private static final int CLASSES = Long.SIZE * CLASSES_PER_DOUBLING;

  private final @Nullable RecipientQueue[] firsts = new RecipientQueue[CLASSES];
  private final @Nullable RecipientQueue[] lasts = new RecipientQueue[CLASSES];
  private final BitSet occupied = new BitSet(CLASSES);

  /** Null if no queue holds anything. */
  @Nullable RecipientQueue largest() {
    int top = occupied.length() - 1;
    return top > EMPTY ? firsts[top] : null;
  }

  /** The queue that has been empty for the longest time. */
  @Nullable RecipientQueue longestEmpty() {
    return firsts[EMPTY];
  }

  /** Called after the queue's bytes have changed. */
  void update(RecipientQueue queue) {
    int sizeClass = sizeClass(queue.bytes);
    if (sizeClass == queue.sizeClass) {
      return;
    }
    remove(queue);
    queue.sizeClass = sizeClass;
    join(sizeClass, lasts[sizeClass], queue);
    join(sizeClass, queue, null);
  }

  void remove(RecipientQueue queue) {
    if (queue.sizeClass != UNLISTED) {
      join(queue.sizeClass, queue.previous, queue.next);
      queue.sizeClass = UNLISTED;
    }
  }

  private void join(int sizeClass, @Nullable RecipientQueue left, @Nullable RecipientQueue right) {
    if (left == null) {
      firsts[sizeClass] = right;
      occupied.set(sizeClass, right != null);
    } else {
      left.next = right;
    }
    if (right == null) {
      lasts[sizeClass] = left;
    } else {
      right.previous = left;
    }
  }

  /** The place of the highest bit, and the two bits after it. */
  private static int sizeClass(long bytes) {
    int shift = Math.max(0, Long.SIZE - 3 - Long.numberOfLeadingZeros(bytes));
    return shift * CLASSES_PER_DOUBLING + (int) (bytes >>> shift);
  }
}
