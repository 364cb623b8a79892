package io.belfry.push.gateway.replay;

import org.jspecify.annotations.Nullable;

/**
 * What a gateway holds for one user or topic, and how far it has dropped their records. Guarded by
 * its {@link ReplayBuffer}.
 */
final class RecipientQueue {
  /** This object, its name and its place in a map. */
  private static final int OVERHEAD_BYTES = 200;

  final ReplayBuffer.Partition partition;
  final String name;

  /** Its records' positions in {@link OffHeapRecords}, oldest first, from head to tail. */
  private int[] positions = new int[2];

  private int head;
  private int tail;

  /** Its share of the memory of the records that it holds. */
  long bytes;

  /** The offset after the newest record that it has dropped. */
  long droppedTo;

  // Its place in the EvictionOrder.
  int sizeClass = EvictionOrder.UNLISTED;
  @Nullable RecipientQueue previous;
  @Nullable RecipientQueue next;

  RecipientQueue(ReplayBuffer.Partition partition, String name) {
    this.partition = partition;
    this.name = name;
  }

  /** What it takes on the heap even when it holds nothing. */
  int overheadBytes() {
    return OVERHEAD_BYTES + 2 * name.length();
  }

  int size() {
    return tail - head;
  }

  int get(int i) {
    return positions[head + i];
  }

  void add(int position) {
    if (tail == positions.length) {
      compact();
    }
    positions[tail++] = position;
  }

  void removeFirst() {
    head++;
    if (size() < positions.length / 8) {
      compact();
    }
  }

  /** The index of the first record at or after the offset, or the size. */
  int search(long offset) {
    int low = 0;
    for (int high = size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (partition.records.offset(get(middle)) < offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Under steady traffic the array is reused, and so leaves no old garbage. */
  private void compact() {
    int size = size();
    boolean fits = size <= positions.length * 3L / 4 && size >= positions.length / 4;
    int[] moved = fits ? positions : new int[2 * size + 2];
    System.arraycopy(positions, head, moved, 0, size);
    positions = moved;
    head = 0;
    tail = size;
  }
}
