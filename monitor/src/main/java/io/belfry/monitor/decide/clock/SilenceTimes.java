package io.belfry.monitor.decide.clock;

import io.belfry.monitor.state.Silence;
import io.belfry.monitor.state.table.Journal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Converts silences to the leader's clock. Any process may create one by its own clock, so the
 * leader keeps its length, and stores it again if its start time is wrong.
 */
public final class SilenceTimes {
  /** How long a new silence may take to reach the leader. */
  private static final Duration TRANSIT = Duration.ofSeconds(5);

  private final Journal journal;
  private final Duration offset;
  private boolean loaded;

  /** By key. What is read from ZooKeeper may not show the leader's own change yet. */
  private Map<String, Silence> known = Map.of();

  /** The offset is added to those that were set before this leadership. */
  public SilenceTimes(Journal journal, Duration offset) {
    this.journal = journal;
    this.offset = offset;
  }

  public Collection<Silence> update(Collection<Silence> stored, Instant now) {
    Map<String, Silence> next = new HashMap<>();
    for (Silence silence : stored) {
      Silence adopted = known.get(silence.key());
      next.put(silence.key(), adopted == null ? adopt(silence, now) : adopted);
    }
    known = next;
    loaded = true;
    return next.values();
  }

  private Silence adopt(Silence stored, Instant now) {
    if (stored.from() != null) {
      return stored; // It was set for a time by the calendar.
    }
    Instant since = loaded ? stored.since() : stored.since().plus(offset);
    if (since.isAfter(now.plus(TRANSIT)) || (loaded && since.isBefore(now.minus(TRANSIT)))) {
      since = now;
    }
    Instant until = since.plus(Duration.between(stored.since(), stored.until()));
    var silence = stored.withTimes(since, until);
    if (!silence.equals(stored)) {
      journal.add(new Journal.Change(stored, silence));
      journal.checkpoint();
    }
    return silence;
  }

  public List<Silence> expired(Instant now) {
    return known.values().stream().filter(silence -> silence.expired(now)).toList();
  }
}
