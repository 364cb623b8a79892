package io.belfry.monitor.decide.outbox;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.decide.outbox.SendResults.Receipt;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.ChannelState.Failure;
import io.belfry.monitor.state.ChannelState.Usage;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Incident.Delivery;
import io.belfry.monitor.state.Incident.Phase;
import io.belfry.monitor.state.Incident.Stage;
import io.belfry.monitor.state.Journal;
import io.belfry.monitor.state.LeaderState;
import io.belfry.monitor.state.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers all that a channel is owed into one notice, and records what became of it. */
public final class Outbox {
  private final Table<ChannelState> channels;
  private final Journal journal;
  private final Incidents incidents;
  private final Policy policy;
  private final Pacing pacing;
  private final ToIntFunction<String> groupSize;
  private final Map<String, Instant> refreshed = new HashMap<>();

  public Outbox(
      LeaderState state, Incidents incidents, Policy policy, ToIntFunction<String> groupSize) {
    this.incidents = incidents;
    this.policy = policy;
    this.groupSize = groupSize;
    channels = state.channels();
    journal = state.journal();
    pacing = new Pacing(policy);
    for (ChannelState stored : channels.all()) {
      if (policy.channels().stream()
          .noneMatch(
              named -> named.name().equals(stored.name()) && named.type().equals(stored.type()))) {
        channels.remove(stored.key());
      }
    }
  }

  /** The clock has stepped, so the time of the last refresh says nothing. */
  public void refreshSoon() {
    refreshed.clear();
  }

  public void file(Receipt receipt, Instant now) {
    NamedChannel channel = receipt.dispatch().channel();
    Notice notice = receipt.dispatch().notice();
    boolean refresh = receipt.dispatch().refresh();
    ChannelState state = state(channel);
    boolean awaited = notice.id().equals(state.sending());
    // Not the notice's own time, since the clock may have stepped while it was on its way.
    Instant sent = awaited && state.sentAt() != null ? state.sentAt() : now;
    if (receipt.delivered() && !refresh) {
      // Backwards, so that a resolution is never recorded as only its firing.
      for (int i = notice.alerts().size() - 1; i >= 0; i--) {
        Alert alert = notice.alerts().get(i);
        mark(alert.id(), channel, alert.resolved() ? Stage.DONE : Stage.TOLD, sent);
      }
    }
    if (awaited) {
      ChannelFailure refusal = receipt.failure();
      boolean counts = !refresh && (refusal == null || refusal.reachedSome());
      Usage usage = counts ? pacing.used(state.usage(), channel.route(), sent) : state.usage();
      Failure failure = refusal == null ? null : pacing.failed(state.failure(), refusal, sent, now);
      channels.put(state.withOutcome(usage, failure).withSending(null, null));
    }
  }

  /** The channel took a test notice, so what it is owed need not wait for the next retry. */
  public void works(String name) {
    channels
        .get(HashedKeys.of(name))
        .filter(state -> state.failure() != null)
        .ifPresent(state -> channels.put(state.withOutcome(state.usage(), null)));
  }

  public List<OutgoingNotice> compose(Set<String> busy, Instant now) {
    List<Incident> unsettled =
        Stream.of(Phase.OPEN, Phase.RESOLVED, Phase.MUTED)
            .flatMap(phase -> incidents.inPhase(phase).stream())
            .sorted(Comparator.comparing(Incident::number))
            .toList();
    Set<String> owing = new HashSet<>();
    List<OutgoingNotice> dispatches = new ArrayList<>();
    for (NamedChannel channel : policy.channels()) {
      List<Incident> owed =
          unsettled.stream()
              .filter(incident -> debt(incident, channel, now) != PendingAlert.NONE)
              .toList();
      owed.forEach(incident -> owing.add(incident.key()));
      ChannelState state = state(channel);
      OutgoingNotice dispatch = null;
      if (!busy.contains(channel.name()) && pacing.mayRetry(state, now)) {
        dispatch =
            !owed.isEmpty() && pacing.maySend(state, channel.route(), now)
                ? offer(channel, owed, now)
                : refresh(channel, unsettled, now);
      }
      // Writing this before each send is also what fences a former leader's sends.
      ChannelState next = state.withPending(owed.size());
      channels.put(dispatch == null ? next : next.withSending(dispatch.notice().id(), now));
      if (dispatch != null) {
        dispatches.add(dispatch);
      }
    }
    for (Incident incident : unsettled) {
      if (!incident.unresolved() && !owing.contains(incident.key())) {
        incidents.update(incident.entering(Phase.SETTLED));
        journal.checkpoint();
      }
    }
    return dispatches;
  }

  private OutgoingNotice offer(NamedChannel channel, List<Incident> owed, Instant now) {
    List<Alert> alerts = new ArrayList<>();
    for (Incident incident : owed) {
      alerts.addAll(debt(incident, channel, now).alerts(current(incident)));
      if (!incident.deliveries().containsKey(channel.name())) {
        mark(incident.key(), channel, Stage.OFFERED, now);
      }
    }
    Usage usage = state(channel).usage();
    boolean lastToday = pacing.leftToday(usage, channel.route(), now) == 1;
    // A retry with nothing new in it has the same id.
    String id =
        HashedKeys.of(
            String.valueOf(usage == null ? null : usage.last()),
            alerts.stream()
                .map(alert -> alert.id() + alert.status())
                .collect(Collectors.joining()));
    return new OutgoingNotice(channel, notice(id, alerts, lastToday, now), false);
  }

  private @Nullable OutgoingNotice refresh(
      NamedChannel channel, List<Incident> unsettled, Instant now) {
    Duration every = channel.channel().refreshEvery().orElse(null);
    Instant last = refreshed.get(channel.name());
    if (every == null || (last != null && now.isBefore(last.plus(every)))) {
      return null;
    }
    refreshed.put(channel.name(), now);
    List<Alert> alerts = new ArrayList<>();
    for (Incident incident : unsettled) {
      Delivery delivery = incident.deliveries().get(channel.name());
      if (incident.unresolved() && delivery != null && delivery.stage() == Stage.TOLD) {
        alerts.add(current(incident).asReminder());
      }
    }
    return alerts.isEmpty()
        ? null
        : new OutgoingNotice(
            channel, notice(HashedKeys.of(now.toString()), alerts, false, now), true);
  }

  private Notice notice(String id, List<Alert> alerts, boolean lastToday, Instant now) {
    return new Notice(id, now, alerts, policy.language(), policy.consoleUrl(), lastToday);
  }

  /** The alert with the group's size as it is now, which is what on-call wants to know. */
  private Alert current(Incident incident) {
    return incident.alertWithSize(groupSize.applyAsInt(incident.who().group()));
  }

  private PendingAlert debt(Incident incident, NamedChannel channel, Instant now) {
    Duration remind = policy.tuning().remindEvery();
    return PendingAlert.of(incident, channel, incidents.silenced(incident), remind, now);
  }

  private void mark(String id, NamedChannel channel, Stage stage, Instant at) {
    incidents
        .get(id)
        .ifPresent(found -> incidents.update(found.delivered(channel.name(), stage, at)));
    journal.checkpoint();
  }

  private ChannelState state(NamedChannel channel) {
    return channels
        .get(HashedKeys.of(channel.name()))
        .orElseGet(
            () -> new ChannelState(channel.name(), channel.type(), 0, null, null, null, null));
  }
}
