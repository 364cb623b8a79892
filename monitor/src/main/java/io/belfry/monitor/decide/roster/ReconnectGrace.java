package io.belfry.monitor.decide.roster;

import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberNode;
import java.time.Duration;
import java.time.Instant;

/**
 * After ZooKeeper was unreachable, many foreign clients delete their node and create it again. That
 * looks like a restart, so for a while it is not reported as one. This applies only to a node from
 * before the interruption, and so at most once to each member.
 *
 * @param breakEnded the end of the last interruption of any length. After it, a node's own session
 *     may recreate it
 * @param outageEnded the end of the last one that was so long that clients gave up their sessions.
 *     After it, any session may recreate a node
 */
public record ReconnectGrace(Instant breakEnded, Instant outageEnded) {
  public static final ReconnectGrace NONE = new ReconnectGrace(Instant.MIN, Instant.MIN);

  /** An abandoned session's node lingers for its time-out, which is commonly up to a minute. */
  private static final Duration WINDOW = Duration.ofSeconds(90);

  /** Adds an interruption that has just ended. */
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

  boolean mayApplyTo(MemberInstance instance, Instant now) {
    return covers(breakEnded, instance, now);
  }

  boolean allowsRecreate(MemberInstance instance, MemberNode next, Instant now) {
    return covers(
        instance.latest().session() == next.session() ? breakEnded : outageEnded, instance, now);
  }

  private static boolean covers(Instant ended, MemberInstance instance, Instant now) {
    return instance.latest().foreign()
        && instance.changed().isBefore(ended)
        && now.isBefore(ended.plus(WINDOW));
  }
}
