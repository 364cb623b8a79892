package io.belfry.monitor.notice;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The state of one incident, as sent to a channel: firing, still firing, or resolved.
 *
 * @param id the incident's; the same in its firing, reminders, resolution and every retry
 * @param group absent when the alert is about Belfry itself
 * @param member absent when the alert is about a whole group; the monitor's name for {@code
 *     zookeeper-unreachable} and {@code state-lost}, and the channel's for {@code channel-failing}
 * @param reminder whether the channel has been sent this incident before
 * @param resolution absent while firing
 * @param ack present only in the reminder that tells mail and chat who has taken the incident
 */
public record Alert(
    String id,
    AlertKind kind,
    @Nullable String group,
    @Nullable String member,
    Instant since,
    Facts facts,
    boolean reminder,
    @Nullable Resolution resolution,
    @Nullable Acknowledgement ack) {

  public static Alert firing(
      String id,
      AlertKind kind,
      @Nullable String group,
      @Nullable String member,
      Instant since,
      Facts facts) {
    return new Alert(id, kind, group, member, since, facts, false, null, null);
  }

  public Alert withFacts(Facts facts) {
    return new Alert(id, kind, group, member, since, facts, reminder, resolution, ack);
  }

  public Alert asReminder() {
    return new Alert(id, kind, group, member, since, facts, true, null, null);
  }

  public Alert acknowledgedBy(Acknowledgement ack) {
    return new Alert(id, kind, group, member, since, facts, true, null, ack);
  }

  public Alert resolvedBy(Resolution resolution) {
    return new Alert(id, kind, group, member, since, facts, false, resolution, null);
  }

  public boolean resolved() {
    return resolution != null;
  }

  /** {@code firing} or {@code resolved}. */
  public String status() {
    return resolved() ? "resolved" : "firing";
  }
}
