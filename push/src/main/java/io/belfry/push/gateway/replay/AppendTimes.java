package io.belfry.push.gateway.replay;

import io.belfry.push.gateway.cursor.TimedCursor;
import java.time.Duration;
import java.util.Arrays;

/**
 * When the store took each record that a window has read, also those that it no longer holds. A
 * store that loses records and gives their offsets to new ones cannot give them the same times, so
 * a time shows which history an offset belongs to.
 *
 * <p>Times are in the steps of {@link TimedCursor}, and the records of one step share an entry.
 * Guarded by its {@link ReplayWindow}.
 */
final class AppendTimes {
  static final long UNKNOWN = 0;

  private static final int ENTRY_BYTES = 2 * Long.BYTES;

  /** Over four minutes, also just after the older half was forgotten. */
  private static final int MIN_ENTRIES = 2048;

  private final int capacity;
  private long[] firstOffsets = new long[2];
  private long[] steps = new long[2];
  private int size;
  private long start;

  /** However busy the partition is, it reaches back twice that far, if the bytes allow. */
  AppendTimes(Duration replay, long maxBytes) {
    long wanted = TimedCursor.step(4 * replay.toMillis());
    capacity = (int) Math.max(MIN_ENTRIES, Math.min(wanted, maxBytes / ENTRY_BYTES));
  }

  void restartAt(long offset) {
    size = 0;
    start = offset;
  }

  /** Called for each offset, in order. */
  void add(long offset, long appendedAtMillis) {
    long step = TimedCursor.step(appendedAtMillis);
    if (step == lastStep()) {
      return;
    }
    if (size == steps.length) {
      makeRoom();
    }
    firstOffsets[size] = offset;
    steps[size++] = step;
  }

  /** The first offset whose time is known, or will be. */
  long start() {
    return start;
  }

  /** The step of the record before the offset, which must have been added. */
  long before(long offset) {
    if (offset <= start || size == 0) {
      return UNKNOWN;
    }
    int found = Arrays.binarySearch(firstOffsets, 0, size, offset - 1);
    return steps[found >= 0 ? found : -found - 2];
  }

  long lastStep() {
    return size == 0 ? UNKNOWN : steps[size - 1];
  }

  /** From this offset on, {@link #before} is {@link #lastStep}. */
  long lastStepFrom() {
    return size == 0 ? 0 : firstOffsets[size - 1] + 1;
  }

  /** Grows, or else forgets the older half. */
  private void makeRoom() {
    int dropped = size < capacity ? 0 : size / 2;
    int length = Math.min(2 * size, capacity);
    firstOffsets = Arrays.copyOfRange(firstOffsets, dropped, dropped + length);
    steps = Arrays.copyOfRange(steps, dropped, dropped + length);
    size -= dropped;
    start = firstOffsets[0];
  }
}
