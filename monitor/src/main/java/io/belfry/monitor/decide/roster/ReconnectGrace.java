package io.belfry.monitor.decide.roster;

import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberNode;
import java.time.Duration;
import java.time.Instant;

/**
 * When ZooKeeper has been away, many foreign clients delete their node and create it again. That
 * looks like a restart, and for a while after ZooKeeper's return it is not taken for one. Only a
 * node from before the interruption is excused, so each member is at most once.
 *
 * @param breakEnded the end of the last interruption of any length. It excuses a node that its own
 *     session makes again
 * @param outageEnded the end of the last one so long that clients gave up their sessions. It
 *     excuses a node that any session makes again
 */
public record ReconnectGrace(Instant breakEnded, Instant outageEnded) {
  public static final ReconnectGrace NONE = new ReconnectGrace(Instant.MIN, Instant.MIN);

  /** An abandoned session's node lingers for its time-out, which is commonly up to a minute. */
  private static final Duration WINDOW = Duration.ofSeconds(90);

  /** This, and an interruption that has just ended. */
  public ReconnectGrace after(boolean outage, Instant now) {
    return new ReconnectGrace(now, outage ? now : outageEnded);
  }

  /** The same moments by a clock that has stepped. */
  public ReconnectGrace moved(Duration step) {
    return new ReconnectGrace(moved(breakEnded, step), moved(outageEnded, step));
  }

  private static Instant moved(Instant ended, Duration step) {
    return ended.equals(Instant.MIN) ? ended : ended.plus(step);
  }

  boolean mayExcuse(MemberInstance seat, Instant now) {
    return covers(breakEnded, seat, now);
  }

  boolean excuses(MemberInstance seat, MemberNode next, Instant now) {
    return covers(seat.latest().session() == next.session() ? breakEnded : outageEnded, seat, now);
  }

  private static boolean covers(Instant ended, MemberInstance seat, Instant now) {
    return seat.latest().foreign()
        && seat.changed().isBefore(ended)
        && now.isBefore(ended.plus(WINDOW));
  }
}
