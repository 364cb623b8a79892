package io.belfry.push.dispatch;

/** The result of one call to a gateway's probe route. */
sealed interface ProbeResult {
  /**
   * The gateway's answer. The components are the field names of the route's JSON.
   *
   * @param welcomed connections since it started
   * @param sent messages since it started
   */
  record Answer(String gateway, boolean ready, int connections, long welcomed, long sent)
      implements ProbeResult {}

  /** Nothing listens on the port. A gateway that is only paused cannot cause this. */
  record Refused() implements ProbeResult {}

  /** No answer in time, or an answer from another server. */
  record NoAnswer(String reason) implements ProbeResult {}
}
