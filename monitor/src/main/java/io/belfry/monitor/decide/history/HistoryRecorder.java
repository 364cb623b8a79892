package io.belfry.monitor.decide.history;

import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Incident.Phase;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.monitor.state.history.HistoryStamp;
import io.belfry.monitor.state.job.Job;
import io.belfry.monitor.state.table.LeaderState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps track of what is owed to the database, and hands it out one batch at a time. Owned by the
 * monitor's thread.
 *
 * <p>A stored incident is its own record, and costs ZooKeeper nothing more: only memory knows that
 * the database has it, so a new leader writes them all again. Everything else goes to the backlog
 * in the journal unit of its cause, and so does an incident that is dropped while it is owed.
 */
public final class HistoryRecorder {
  private static final int BATCH_BYTES = 384 << 10;

  private final LeaderState state;
  private final String monitor;
  private final RandomGenerator random;
  private final HistoryBacklog backlog;

  /** The incidents that have changed since they were last put in a batch. */
  private final Set<String> changed = new LinkedHashSet<>();

  private final Set<String> inBatch = new HashSet<>();
  private @Nullable HistoryBatch batch;
  private boolean mustCloseOrphans;
  private long firstVersion;
  private boolean overflowed;

  public HistoryRecorder(LeaderState state, String monitor, RandomGenerator random) {
    this.state = state;
    this.monitor = monitor;
    this.random = random;
    backlog = new HistoryBacklog(state.history());
    state.incidents().all().forEach(incident -> changed(null, incident));
  }

  /**
   * Has a batch close the entries that are open in the database and have no incident here, as after
   * a wipe of ZooKeeper. Only a leader knows every incident.
   */
  public void closeOrphans() {
    mustCloseOrphans = true;
  }

  public void changed(@Nullable Incident before, Incident after) {
    boolean news =
        before == null
            || before.phase() == Phase.GRACE
            || !before.withPhase(after.phase()).equals(after);
    if (news && after.phase() != Phase.GRACE) {
      changed.add(after.key());
    }
  }

  /** Whether the database may lack the incident as it is now. */
  public boolean owes(Incident incident) {
    return changed.contains(incident.key()) || inBatch.contains(incident.key());
  }

  /** The incident has ended within its grace, and is removed. */
  public void forgiven(Incident incident, Resolution resolution) {
    if (incident.memberDead()) {
      add(HistoryEntries.forgiven(incident, resolution));
    }
  }

  /** The incident is removed for want of room. */
  public void dropped(Incident incident, Instant now) {
    if (incident.unresolved()) {
      add(HistoryEntries.incident(incident).ended(now, "dropped"));
    } else if (owes(incident)) {
      add(HistoryEntries.incident(incident));
    }
    changed.remove(incident.key());
  }

  public void left(MemberInstance instance, Facts exit, Instant at) {
    Facts facts = exit.withHost(instance.latest().host());
    add(HistoryEntries.left(HashedKeys.random(random), instance.ref(), facts, at));
  }

  public void ran(MemberRef job, Job.Run run) {
    add(HistoryEntries.run(HashedKeys.random(random), job, run));
  }

  private void add(HistoryEntry entry) {
    overflowed |= !backlog.add(entry);
  }

  /** Whether an entry was lost since the last call, because the backlog was full. */
  public boolean takeOverflow() {
    boolean lost = overflowed;
    overflowed = false;
    return lost;
  }

  /**
   * Empty if nothing is owed, or the last batch is not written yet. The caller stores the journal
   * before it sends the batch.
   */
  public Optional<HistoryBatch> nextBatch(Instant now) {
    if (batch != null || (changed.isEmpty() && backlog.isEmpty() && !mustCloseOrphans)) {
      return Optional.empty();
    }
    List<HistoryEntry> entries = new ArrayList<>();
    int bytes = 0;
    // The backlog first, since it can overflow.
    Iterator<HistoryEntry> waiting = backlog.oldestFirst().iterator();
    while (bytes < BATCH_BYTES && (waiting.hasNext() || !changed.isEmpty())) {
      HistoryEntry entry = waiting.hasNext() ? waiting.next() : takeChanged();
      entries.add(entry);
      bytes += HistoryBacklog.bytes(entry);
    }
    HistoryStamp stamp = HistoryStamp.after(stamp().orElse(null), monitor, now);
    state.historyStamp().put(stamp);
    state.journal().checkpoint();
    firstVersion = firstVersion == 0 ? stamp.version() : firstVersion;
    long openFrom = 0;
    if (mustCloseOrphans && changed.isEmpty() && !waiting.hasNext()) {
      // With this batch, every incident has been written at the first version or a later one.
      openFrom = firstVersion;
      mustCloseOrphans = false;
    }
    batch = new HistoryBatch(stamp.version(), List.copyOf(entries), openFrom, now);
    return Optional.of(batch);
  }

  private HistoryEntry takeChanged() {
    String id = changed.iterator().next();
    changed.remove(id);
    inBatch.add(id);
    return HistoryEntries.incident(state.incidents().get(id).orElseThrow());
  }

  /** The database has the last batch. */
  public void written() {
    if (batch != null) {
      batch.entries().forEach(backlog::remove);
      state.journal().checkpoint();
      inBatch.clear();
      batch = null;
    }
  }

  /** When a monitor last took the recording over from another. */
  public Optional<Instant> handedOver() {
    return stamp().map(HistoryStamp::handedOver);
  }

  private Optional<HistoryStamp> stamp() {
    return state.historyStamp().get(HistoryStamp.KEY);
  }
}
