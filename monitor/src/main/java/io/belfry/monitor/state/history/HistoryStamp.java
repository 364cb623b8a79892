package io.belfry.monitor.state.history;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.state.Row;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The version of the latest batch for the database. It is stored behind the fence before the batch
 * is sent, so a former leader's late write always has a lower one.
 *
 * @param monitor the one that sent the batch
 * @param handedOver when that last became another monitor
 */
public record HistoryStamp(long version, String monitor, @Nullable Instant handedOver)
    implements Row {
  public static final String KEY = "latest";

  public HistoryStamp {
    requireNonNull(monitor);
  }

  /** Versions follow the clock, so that they still rise after ZooKeeper was wiped or restored. */
  public static HistoryStamp after(@Nullable HistoryStamp last, String monitor, Instant now) {
    if (last == null) {
      return new HistoryStamp(now.toEpochMilli(), monitor, null);
    }
    return new HistoryStamp(
        Math.max(last.version + 1, now.toEpochMilli()),
        monitor,
        last.monitor.equals(monitor) ? last.handedOver : now);
  }

  @Override
  public String key() {
    return KEY;
  }
}
