package io.belfry.push.gateway.replay;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * For each user, the latest disconnect record that this gateway has read. It outlives the record,
 * the window and the epoch, until newer entries need the room. Thread-safe.
 */
public final class RecentDisconnects {
  private static final int OVERHEAD_BYTES = 140;

  /**
   * Where a disconnect record lies in the log.
   *
   * @param window the id of the window that read it
   * @param step when the store took it, in the steps of a cursor
   */
  public record Disconnect(long window, long epoch, long offset, long step) {}

  private final long budget;
  private final Map<String, Disconnect> byUser = new LinkedHashMap<>();
  private long bytes;

  RecentDisconnects(long budget) {
    this.budget = budget;
  }

  synchronized void add(String user, Disconnect disconnect) {
    if (byUser.remove(user) == null) {
      bytes += weight(user);
    }
    byUser.put(user, disconnect);
    for (Iterator<String> oldest = byUser.keySet().iterator(); bytes > budget; oldest.remove()) {
      bytes -= weight(oldest.next());
    }
  }

  synchronized @Nullable Disconnect latest(String user) {
    return byUser.get(user);
  }

  private static int weight(String user) {
    return OVERHEAD_BYTES + 2 * user.length();
  }
}
