package io.belfry.monitor;

import io.belfry.monitor.decide.clock.ClockOffset;
import io.belfry.monitor.decide.engine.AlertEngine;
import io.belfry.monitor.decide.outbox.OutgoingNotice;
import io.belfry.monitor.decide.outbox.SendResults;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.decide.roster.ReconnectGrace;
import io.belfry.monitor.observe.MemberWatcher;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.ClockReading;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Index;
import io.belfry.monitor.state.Journal;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.LeaderState;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.store.RecordCache;
import io.belfry.monitor.store.StateStore;
import io.belfry.monitor.store.ZooKeeperSession;
import io.belfry.monitor.store.format.RecordType;
import java.security.SecureRandom;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * One unbroken spell of leading: it begins from what is stored and a full listing, and ends at the
 * first failure, break in the connection or step of the clock. Owned by the monitor's thread.
 */
final class Leadership implements AutoCloseable {
  private final ZooKeeperSession session;
  private final MonotonicClock clock;
  private final ClockOffset offset;
  private final StateStore ledger;
  private final LeaderState state;
  private final AlertEngine watchman;
  private final MemberWatcher scout;
  private final RecordCache inbox;
  private final Index<MemberInstance.Phase, MemberInstance> seats;
  private final Index<Incident.Phase, Incident> incidents;

  Leadership(
      ZooKeeperSession session,
      String fence,
      MonitorSettings settings,
      ReconnectGrace leniency,
      MonotonicClock clock,
      ClockOffset offset,
      Runnable wake)
      throws KeeperException, InterruptedException {
    this.session = session;
    this.clock = clock;
    this.offset = offset;
    ledger = new StateStore(session, fence);
    state = ledger.load(settings.name());
    offset.read(reading(), clock.now());
    watchman =
        new AlertEngine(
            state,
            settings.policy(),
            settings.name(),
            leniency,
            new SecureRandom(),
            offset.get(),
            clock.now());
    scout = new MemberWatcher(session, settings.policy(), watchman, wake);
    inbox = new RecordCache(session, List.of(RecordType.SILENCES, RecordType.REQUESTS), wake);
    seats = state.roster().index(MemberInstance::alive, MemberInstance::phase);
    incidents = state.incidents().index(Incident::unresolved, Incident::phase);
  }

  /** Observes, decides, stores, and only then sends. */
  void turn(NoticeSender couriers, EventLogger chronicle)
      throws KeeperException, InterruptedException {
    if (watchman.awaitsExpiry()) {
      // A follower goes on answering while its frozen leader expires nothing. This waits for both.
      session.catchUp();
    }
    Observation seen = scout.observe(clock.now());
    // After observing, so that a silence that was set before a death is known with it.
    inbox.refresh();
    List<LeaderRequest> requests = inbox.rows(RecordType.REQUESTS);
    SendResults mail = couriers.mail();
    List<OutgoingNotice> dispatches =
        watchman.step(clock.now(), seen, inbox.rows(RecordType.SILENCES), requests, mail);
    List<List<Journal.Change>> units = state.journal().drain();
    if (units.isEmpty() && !dispatches.isEmpty()) {
      ledger.confirm();
    }
    offset.writing(reading());
    ledger.store(units);
    offset.wrote();
    couriers.proceed(mail, dispatches);
    chronicle.record(units);
    scout.consumeFarewells();
    requests.forEach(request -> session.discard(RecordType.REQUESTS.path(request.key())));
    watchman
        .expiredSilences(clock.now())
        .forEach(silence -> session.discard(RecordType.SILENCES.path(silence.key())));
  }

  private @Nullable ClockReading reading() {
    return state.clock().get(ClockReading.KEY).orElse(null);
  }

  /** Stores the last receipts, so that the next leader repeats nothing. */
  void finish(SendResults mail) throws KeeperException, InterruptedException {
    watchman.file(mail, clock.now());
    ledger.store(state.journal().drain());
  }

  MonitorGauges figures() {
    List<ChannelState> channels = state.channels().all();
    return new MonitorGauges(
        true,
        seats.count(MemberInstance.Phase.LIVE),
        incidents.count(Incident.Phase.OPEN),
        channels.stream().mapToInt(ChannelState::pending).sum());
  }

  /** Whether an alert could reach anybody: with every channel failing, only silence can tell. */
  boolean heard() {
    List<ChannelState> channels = state.channels().all();
    return channels.isEmpty()
        || channels.stream()
            .anyMatch(channel -> channel.failure() == null || channel.pending() == 0);
  }

  @Override
  public void close() {
    scout.close();
    inbox.close();
  }
}
