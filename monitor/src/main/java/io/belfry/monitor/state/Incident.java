package io.belfry.monitor.state;

import io.belfry.monitor.notice.Acknowledgement;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something that on-call should know, and its delivery stage for each channel. The outbox is not
 * stored: it is computed from the incidents, so the two can never disagree.
 *
 * <pre>
 * GRACE -> OPEN -> RESOLVED or RESOLVED_SILENCED -> FINISHED -> (dropped from the history)
 * GRACE -> (dropped, if resolved in time)
 * </pre>
 *
 * @param number rises in the order in which incidents began
 * @param subject identifies it among those of its kind: the key of an instance or a condition
 * @param due when its grace ends
 * @param memberDead whether it stands for a member that is dead now
 * @param changed when {@code memberDead} was last set or cleared
 * @param deliveries by channel name
 * @param defaultNamed whether it is the death of a member with the default name
 * @param ack the latest one, in force or not
 * @param notices the notices whose links may acknowledge it; see {@link AckToken}
 */
public record Incident(
    long number,
    Alert alert,
    String subject,
    Phase phase,
    Instant due,
    boolean memberDead,
    Instant changed,
    Map<String, Delivery> deliveries,
    boolean defaultNamed,
    @Nullable Acknowledgement ack,
    List<String> notices)
    implements Row {

  private static final int MAX_NOTICES = 24;

  /** First pages stay usable, however many reminders follow. */
  private static final int FIRST_NOTICES = 8;

  public enum Phase {
    GRACE,
    OPEN,
    RESOLVED,
    /** Resolved during a silence: only channels that were sent the alert get the resolution. */
    RESOLVED_SILENCED,
    /** Resolved, and nothing is left to deliver. */
    FINISHED
  }

  /**
   * One channel's stage, and when it last reached it.
   *
   * @param fired when the channel first took the firing alert; set once {@code at} has changed
   */
  public record Delivery(Stage stage, Instant at, @Nullable Instant fired) {
    /**
     * Absent if it has not, or if 0.1.0 delivered the resolution, since that kept only one time.
     */
    public @Nullable Instant firstFiring() {
      return fired == null && stage == Stage.FIRING_DELIVERED ? at : fired;
    }

    public Delivery movedTo(Instant time) {
      return time.equals(at) ? this : new Delivery(stage, time, firstFiring());
    }
  }

  /** The steps of a delivery, which only go forward. */
  public enum Stage {
    /** The firing alert was handed to the channel, and may or may not have arrived. */
    ATTEMPTED,
    FIRING_DELIVERED,
    RESOLUTION_DELIVERED
  }

  public Incident {
    Stream.of(alert.id(), alert.kind(), alert.since(), alert.facts(), subject, phase, due, changed)
        .forEach(Objects::requireNonNull);
    deliveries = Map.copyOf(deliveries);
    notices = List.copyOf(Objects.requireNonNullElse(notices, List.of()));
  }

  @Override
  public String key() {
    return alert.id();
  }

  public AlertKind kind() {
    return alert.kind();
  }

  /** Its group is empty if the incident is about Belfry itself. */
  public MemberRef ref() {
    return new MemberRef(Objects.requireNonNullElse(alert.group(), ""), alert.member());
  }

  /** The same as {@link MemberNode#stableRef} of its member. */
  public MemberRef stableRef() {
    return defaultNamed ? MemberRef.defaultNames(ref().group(), alert.facts().host()) : ref();
  }

  public boolean unresolved() {
    return phase == Phase.GRACE || phase == Phase.OPEN;
  }

  /** Once it is resolved: whether it was acknowledged then. */
  public boolean acknowledged() {
    return ack != null && !ack.ended();
  }

  public boolean openDeath() {
    return unresolved() && memberDead;
  }

  /** The alert with the group's size, if it states one, replaced by a later one or by none. */
  public Alert alertWithSize(@Nullable Integer size) {
    return alert.facts().left() == null ? alert : alert.withFacts(alert.facts().withLeft(size));
  }

  public Incident withPhase(Phase next) {
    return with(alert, next);
  }

  public Incident with(Facts facts) {
    return with(alert.withFacts(facts), phase);
  }

  public Incident resolvedBy(Resolution resolution, Phase next) {
    return with(alert.resolvedBy(resolution), next);
  }

  private Incident with(Alert alert, Phase phase) {
    return new Incident(
        number,
        alert,
        subject,
        phase,
        due,
        memberDead,
        changed,
        deliveries,
        defaultNamed,
        ack,
        notices);
  }

  /** Points it at this instance, whose member is dead or not. */
  public Incident withSubject(String key, boolean dead, Instant now) {
    return new Incident(
        number, alert, key, phase, due, dead, now, deliveries, defaultNamed, ack, notices);
  }

  public Incident withTimes(Instant due, Instant changed, Map<String, Delivery> deliveries) {
    return new Incident(
        number,
        alert,
        subject,
        phase,
        due,
        memberDead,
        changed,
        deliveries,
        defaultNamed,
        ack,
        notices);
  }

  public Incident withAck(Acknowledgement ack) {
    return new Incident(
        number,
        alert,
        subject,
        phase,
        due,
        memberDead,
        changed,
        deliveries,
        defaultNamed,
        ack,
        notices);
  }

  public Incident inNotice(String notice) {
    if (notices.contains(notice)) {
      return this;
    }
    List<String> next = new ArrayList<>(notices);
    if (next.size() >= MAX_NOTICES) {
      next.remove(FIRST_NOTICES);
    }
    next.add(notice);
    return new Incident(
        number,
        alert,
        subject,
        phase,
        due,
        memberDead,
        changed,
        deliveries,
        defaultNamed,
        ack,
        next);
  }

  public Incident delivered(String channel, Stage stage, Instant at) {
    Delivery earlier = deliveries.get(channel);
    if (earlier != null && earlier.stage().compareTo(stage) > 0) {
      return this;
    }
    Instant fired = earlier == null ? null : earlier.firstFiring();
    if (fired == null && stage == Stage.RESOLUTION_DELIVERED) {
      fired = at; // One notice held both.
    }
    var next = new HashMap<>(deliveries);
    next.put(channel, new Delivery(stage, at, fired));
    return withTimes(due, changed, next);
  }
}
