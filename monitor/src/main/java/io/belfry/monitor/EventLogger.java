package io.belfry.monitor;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Text;
import io.belfry.monitor.notice.Wording;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.table.Journal.Change;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs and counts changes, after they are stored. */
final class EventLogger {
  private static final Logger LOG = LoggerFactory.getLogger(EventLogger.class);

  private final Language language;
  private final MeterRegistry meters;

  EventLogger(Language language, MeterRegistry meters) {
    this.language = language;
    this.meters = meters;
  }

  EventLogger in(Language other) {
    return new EventLogger(other, meters);
  }

  void record(List<List<Change>> units) {
    units.stream().flatMap(List::stream).forEach(this::record);
  }

  private void record(Change change) {
    if (change.row() instanceof MemberInstance) {
      instance((MemberInstance) change.before(), (MemberInstance) change.after());
    } else if (change.row() instanceof Incident) {
      incident((Incident) change.before(), (Incident) change.after());
    } else if (change.after() instanceof GroupFolder folder) {
      folder((GroupFolder) change.before(), folder);
    }
  }

  private void instance(@Nullable MemberInstance before, @Nullable MemberInstance after) {
    boolean wasLive = before != null && before.live();
    if (wasLive != (after != null && after.live())) {
      MemberInstance instance = requireNonNull(after == null ? before : after);
      String event =
          !wasLive ? "joined" : instance.phase() == MemberInstance.Phase.LEFT ? "left" : "vanished";
      LOG.info("{} {}", Text.line(instance.ref().toString(), 512), event);
      Counter.builder("belfry.member.events")
          .description("Members that joined, left cleanly or vanished")
          .tags("event", event)
          .register(meters)
          .increment();
    }
  }

  private void incident(@Nullable Incident before, @Nullable Incident after) {
    Incident.Phase was = before == null ? Incident.Phase.GRACE : before.phase();
    if (after == null) {
      if (before != null && was != Incident.Phase.GRACE && was != Incident.Phase.FINISHED) {
        LOG.error("Dropped for limits.open-alerts: {}", summary(before));
      }
    } else if (was == Incident.Phase.GRACE && after.phase() == Incident.Phase.OPEN) {
      LOG.warn("Firing {}: {}", after.kind().label(), summary(after));
      Counter.builder("belfry.alerts.fired")
          .description("Alerts that began to fire")
          .tags("kind", after.kind().label())
          .register(meters)
          .increment();
    } else if (was == Incident.Phase.OPEN && !after.unresolved()) {
      LOG.info("Resolved {}: {}", after.kind().label(), summary(after));
    }
  }

  private static void folder(@Nullable GroupFolder before, GroupFolder after) {
    if (!after.foreign() || (before != null && before.access() == after.access())) {
      return;
    }
    if (after.access() == GroupFolder.Access.WATCHED) {
      LOG.info("Watching {} as the group {}", after.pattern(), Text.line(after.group(), 512));
    } else if (after.access() == GroupFolder.Access.MISSING) {
      LOG.warn(
          "Waiting for {} to exist in ZooKeeper, for the group {}",
          after.pattern(),
          Text.line(after.group(), 512));
    }
  }

  private String summary(Incident incident) {
    // The group's size is from the incident's beginning, and would mislead at its end.
    return Wording.summary(
        incident.unresolved() ? incident.alert() : incident.alertWithSize(null), language);
  }
}
