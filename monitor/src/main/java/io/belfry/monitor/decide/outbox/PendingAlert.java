package io.belfry.monitor.decide.outbox;

import static io.belfry.monitor.notice.AlertKind.CHANNEL_FAILING;
import static io.belfry.monitor.notice.AlertKind.MEMBER_DOWN;
import static io.belfry.monitor.notice.AlertKind.MEMBER_FLAPPING;
import static java.util.Objects.requireNonNull;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.notice.Acknowledgement;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Incident.Delivery;
import io.belfry.monitor.state.Incident.Phase;
import io.belfry.monitor.state.Incident.Stage;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What must still be sent to one channel about one incident. */
enum PendingAlert {
  NONE,
  FIRING,
  REMINDER,
  /** The channel has the alert, but has not heard who took it. */
  ACKNOWLEDGED,
  /** The incident is resolved, but the channel may not have its firing alert. */
  FIRING_AND_RESOLVED,
  RESOLVED;

  static PendingAlert of(
      Incident incident, NamedChannel channel, boolean silenced, Policy policy, Instant now) {
    Route route = channel.route();
    Delivery delivery = incident.deliveries().get(channel.name());
    Resolution resolution = incident.alert().resolution();
    boolean told = delivery != null && delivery.stage() != Stage.ATTEMPTED;
    // An acknowledgement stops escalation, but not the first page of a channel that does not wait.
    boolean stopped = incident.acknowledged() && (told || !route.after().isZero());
    if (resolution == null) {
      if (stopped) {
        return told && awaitsAnnouncement(incident, channel) ? ACKNOWLEDGED : NONE;
      }
      if (silenced || !wanted(incident, channel, now)) {
        return NONE;
      }
      if (delivery == null || delivery.stage() == Stage.ATTEMPTED) {
        return FIRING;
      }
      return reminderDue(delivery.at(), route, policy, now) ? REMINDER : NONE;
    }
    if (delivery != null && delivery.stage() != Stage.ATTEMPTED) {
      return delivery.stage() == Stage.FIRING_DELIVERED && route.resolved() ? RESOLVED : NONE;
    }
    if (stopped) {
      return delivery != null && route.resolved() ? RESOLVED : NONE;
    }
    // An attempted send may have arrived, so its resolution is sent even during a silence.
    if (delivery == null
        && (incident.phase() == Phase.RESOLVED_SILENCED
            || !wanted(incident, channel, resolution.at()))) {
      return NONE;
    }
    // What came and went in a channel's quiet hours must not read as if it were still open.
    boolean whileQuiet = !route.hours().include(resolution.at(), policy.zone());
    return route.resolved() || whileQuiet ? FIRING_AND_RESOLVED : FIRING;
  }

  /** The first notice after a channel's quiet hours lists all that is open. */
  private static boolean reminderDue(Instant told, Route route, Policy policy, Instant now) {
    return !now.isBefore(told.plus(policy.tuning().remindEvery()))
        || route.hours().lastBegan(now, policy.zone()).filter(told::isBefore).isPresent();
  }

  private static boolean awaitsAnnouncement(Incident incident, NamedChannel channel) {
    return channel.channel().takesAcks()
        && !requireNonNull(incident.ack()).announcedTo().contains(channel.name());
  }

  /** Whether the channel's route takes an incident that is still open at that time. */
  private static boolean wanted(Incident incident, NamedChannel channel, Instant at) {
    Route route = channel.route();
    Alert alert = incident.alert();
    String group = alert.group();
    return (route.kinds().isEmpty() || takesKind(route, incident))
        && (group == null || route.takesGroup(group))
        && !(alert.kind() == CHANNEL_FAILING && channel.name().equals(alert.member()))
        && (route.after().isZero() || !at.isBefore(incident.due().plus(route.after())));
  }

  /** A death goes to the channels that ask for deaths, whichever kind of incident holds it. */
  private static boolean takesKind(Route route, Incident incident) {
    boolean death = incident.memberDead() || incident.kind() == MEMBER_FLAPPING;
    return route.kinds().contains(incident.kind())
        || (death && route.kinds().contains(MEMBER_DOWN));
  }

  List<Alert> alerts(Alert alert, @Nullable Acknowledgement ack) {
    Alert firing =
        Alert.firing(
            alert.id(), alert.kind(), alert.group(), alert.member(), alert.since(), alert.facts());
    return switch (this) {
      case NONE -> List.of();
      case FIRING -> List.of(firing);
      case REMINDER -> List.of(firing.asReminder());
      case ACKNOWLEDGED -> List.of(firing.acknowledgedBy(requireNonNull(ack)));
      case FIRING_AND_RESOLVED -> List.of(firing, alert);
      case RESOLVED -> List.of(alert);
    };
  }
}
