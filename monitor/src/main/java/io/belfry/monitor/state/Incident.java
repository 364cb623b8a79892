package io.belfry.monitor.state;

import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something that on-call should know, and how far each channel has got with it. The outbox is no
 * separate list: it is whatever the incidents still owe, so the two can never disagree.
 *
 * <pre>
 * GRACE -> OPEN -> RESOLVED or MUTED -> SETTLED -> (dropped from the history)
 * GRACE -> (dropped, if mended in time)
 * </pre>
 *
 * @param number its place in the order in which incidents began
 * @param subject tells it from others of its kind: a seat's key, or a condition's
 * @param due when its grace ends
 * @param vacant whether it stands for a member that is dead now
 * @param changed when {@code vacant} was last set or cleared
 * @param deliveries by channel name
 * @param unnamed whether it is the death of a member with the default name
 */
public record Incident(
    long number,
    Alert alert,
    String subject,
    Phase phase,
    Instant due,
    boolean vacant,
    Instant changed,
    Map<String, Delivery> deliveries,
    boolean unnamed)
    implements Row {

  /** Where an incident stands. */
  public enum Phase {
    GRACE,
    OPEN,
    RESOLVED,
    /** Resolved during a silence: only the channels that know of it hear of its end. */
    MUTED,
    /** Resolved, and no channel is owed anything. */
    SETTLED
  }

  /** How far one channel has got, and since when. */
  public record Delivery(Stage stage, Instant at) {}

  /** The steps of a delivery, which only go forward. */
  public enum Stage {
    /** The firing alert was handed to the channel, and may or may not have arrived. */
    OFFERED,
    TOLD,
    /** The channel has the resolution too. */
    DONE
  }

  public Incident {
    Stream.of(alert.id(), alert.kind(), alert.since(), alert.facts(), subject, phase, due, changed)
        .forEach(Objects::requireNonNull);
    deliveries = Map.copyOf(deliveries);
  }

  @Override
  public String key() {
    return alert.id();
  }

  public AlertKind kind() {
    return alert.kind();
  }

  /** Its group is empty if the incident is about Belfry itself. */
  public MemberRef who() {
    return new MemberRef(Objects.requireNonNullElse(alert.group(), ""), alert.member());
  }

  /** The same as {@link MemberNode#lineage} of its member. */
  public MemberRef lineage() {
    return unnamed ? MemberRef.unnamed(who().group(), alert.facts().host()) : who();
  }

  public boolean unresolved() {
    return phase == Phase.GRACE || phase == Phase.OPEN;
  }

  /** The alert with the group's size, if it states one, replaced by a later one or by none. */
  public Alert alertWithSize(@Nullable Integer size) {
    return alert.facts().left() == null ? alert : with(alert.facts().withLeft(size)).alert();
  }

  public Incident entering(Phase next) {
    return new Incident(number, alert, subject, next, due, vacant, changed, deliveries, unnamed);
  }

  public Incident with(Facts facts) {
    Alert next =
        new Alert(
            key(),
            kind(),
            alert.group(),
            alert.member(),
            alert.since(),
            facts,
            false,
            alert.resolution());
    return new Incident(number, next, subject, phase, due, vacant, changed, deliveries, unnamed);
  }

  public Incident resolvedBy(Resolution resolution, Phase next) {
    return new Incident(
        number,
        alert.resolvedBy(resolution),
        subject,
        next,
        due,
        vacant,
        changed,
        deliveries,
        unnamed);
  }

  /** Now about this seat, whose member is dead or not. */
  public Incident about(String seat, boolean dead, Instant now) {
    return new Incident(number, alert, seat, phase, due, dead, now, deliveries, unnamed);
  }

  public Incident withTimes(
      Instant newDue, Instant newChanged, Map<String, Delivery> newDeliveries) {
    return new Incident(
        number, alert, subject, phase, newDue, vacant, newChanged, newDeliveries, unnamed);
  }

  public Incident delivered(String channel, Stage stage, Instant at) {
    Delivery earlier = deliveries.get(channel);
    if (earlier != null && earlier.stage().compareTo(stage) > 0) {
      return this;
    }
    var next = new HashMap<>(deliveries);
    next.put(channel, new Delivery(stage, at));
    return new Incident(number, alert, subject, phase, due, vacant, changed, next, unnamed);
  }
}
