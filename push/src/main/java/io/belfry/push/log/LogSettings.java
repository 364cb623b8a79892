package io.belfry.push.log;

import java.time.Duration;

/**
 * The partitions and retention of a log, in any store.
 *
 * @param userPartitions how many partitions are keyed by user
 * @param replay how long a record stays available for replay
 * @param maxBytes the cap on all partitions together, which has priority over {@code replay}
 */
public record LogSettings(int userPartitions, Duration replay, long maxBytes) {
  /** The user partitions and the shared one. */
  public int partitions() {
    return userPartitions + 1;
  }
}
