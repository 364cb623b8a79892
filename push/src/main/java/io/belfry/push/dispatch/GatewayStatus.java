package io.belfry.push.dispatch;

import io.belfry.push.registry.GatewayRecord;

/**
 * A gateway as its latest probe found it.
 *
 * @param welcomed connections since it started
 * @param sent messages since it started
 */
public record GatewayStatus(
    GatewayRecord gateway, State state, int connections, long welcomed, long sent) {
  /** Only a ready gateway is assigned, while there is one. */
  public enum State {
    READY,
    /** It answers, but it is draining or cannot reach the log. */
    NOT_READY,
    /** It has not answered yet, or has missed only its latest probes. */
    SLOW,
    /** It refuses connections or has not answered for long: its users count as offline. */
    UNREACHABLE
  }
}
