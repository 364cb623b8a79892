package io.belfry.server.http;

import io.vertx.core.http.HttpConnection;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Keeps one event loop's HTTP connections within their share of the limit. A connection that has
 * begun no request for a while is closed, and at the limit the one that has been quiet longest
 * makes room: callers that only hold connections open cannot lock out those that use theirs.
 */
final class Connections {
  private final int most;
  private final long quietNanos;

  /** When each began its last request, longest ago first. */
  private final Map<HttpConnection, Activity> open = new LinkedHashMap<>(64, 0.75f, true);

  private long now = System.nanoTime();

  private static final class Activity {
    long at;
  }

  Connections(int most, long quietNanos) {
    this.most = most;
    this.quietNanos = quietNanos;
  }

  void opened(HttpConnection connection) {
    if (open.size() >= most) {
      close(open.keySet().iterator().next());
    }
    var activity = new Activity();
    activity.at = now;
    open.put(connection, activity);
    connection.closeHandler(nothing -> open.remove(connection));
    // A caller that hangs up or sends rubbish is no news for the log.
    connection.exceptionHandler(failure -> {});
  }

  void used(HttpConnection connection) {
    Activity activity = open.get(connection);
    if (activity != null) {
      activity.at = now;
    }
  }

  /** Called every second, which is also how often the clock is read. */
  void closeQuiet() {
    now = System.nanoTime();
    while (!open.isEmpty()) {
      var quietest = open.entrySet().iterator().next();
      if (now - quietest.getValue().at < quietNanos) {
        return;
      }
      close(quietest.getKey());
    }
  }

  private void close(HttpConnection connection) {
    open.remove(connection);
    connection.close();
  }
}
