package io.belfry.monitor.decide.incident;

import io.belfry.monitor.decide.history.HistoryRecorder;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.ActiveSilences;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Incident.Phase;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Silence;
import io.belfry.monitor.state.table.Index;
import io.belfry.monitor.state.table.Journal;
import io.belfry.monitor.state.table.LeaderState;
import io.belfry.monitor.state.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Opens, finds and resolves incidents, whatever they are about. */
public final class Incidents {
  /** What an incident is opened for. */
  public record Cause(
      AlertKind kind,
      String subject,
      @Nullable String group,
      @Nullable String member,
      Instant since,
      Facts facts,
      Duration grace) {

    /** A cause that is about Belfry itself. */
    public static Cause own(AlertKind kind, String name, Instant since, @Nullable String detail) {
      return new Cause(kind, name, null, name, since, Facts.NONE.withDetail(detail), Duration.ZERO);
    }

    public static Cause of(
        AlertKind kind, String subject, MemberRef ref, Instant since, Facts facts, Duration grace) {
      return new Cause(kind, subject, ref.group(), ref.member(), since, facts, grace);
    }
  }

  /** Further incidents go without their output, so that a fleet's crash cannot fill the heap. */
  private static final int MAX_OUTPUTS = 1_000;

  private final Table<Incident> table;
  private final Journal journal;
  private final HistoryRecorder history;
  private final RandomGenerator random;
  private final Index<Phase, Incident> byPhase;
  private final Index<AlertKind, Incident> byKind;
  private final Index<String, Incident> byGroup;
  private final Index<MemberRef, Incident> byMember;
  private final Index<String, Incident> openDeaths;
  private final Index<MemberRef, Incident> openDeathsByStableRef;
  private final Index<Boolean, Incident> byHasOutput;
  private long lastNumber;
  private ActiveSilences silences = new ActiveSilences(List.of(), Instant.EPOCH);

  public Incidents(LeaderState state, HistoryRecorder history, RandomGenerator random) {
    this.history = history;
    this.random = random;
    table = state.incidents();
    journal = state.journal();
    byPhase = table.index(incident -> true, Incident::phase);
    byKind = table.index(Incident::unresolved, Incident::kind);
    byGroup = table.index(Incident::unresolved, incident -> incident.ref().group());
    byMember = table.index(Incident::unresolved, Incident::ref);
    openDeaths = table.index(Incident::openDeath, incident -> incident.ref().group());
    openDeathsByStableRef = table.index(Incident::openDeath, Incident::stableRef);
    byHasOutput = table.index(incident -> true, Incidents::hasOutput);
    lastNumber = table.all().stream().mapToLong(Incident::number).max().orElse(0);
  }

  public void applySilences(Collection<Silence> all, Instant now) {
    silences = new ActiveSilences(all, now);
  }

  public boolean silenced(Incident incident) {
    return silences.cover(incident);
  }

  public Optional<Incident> get(String id) {
    return table.get(id);
  }

  public List<Incident> inPhase(Phase phase) {
    return byPhase.get(phase);
  }

  public int count(Phase phase) {
    return byPhase.count(phase);
  }

  public List<Incident> unresolved(AlertKind kind) {
    return byKind.get(kind);
  }

  public List<Incident> unresolved(MemberRef ref) {
    return byMember.get(ref);
  }

  public Optional<Incident> unresolved(MemberRef ref, AlertKind kind) {
    return unresolved(ref).stream().filter(incident -> incident.kind() == kind).findFirst();
  }

  public List<Incident> unresolvedIn(String group) {
    return byGroup.get(group);
  }

  public Optional<Incident> oldestOpenDeath(String group) {
    return openDeaths.first(group);
  }

  List<Incident> openDeaths(MemberRef stableRef) {
    return openDeathsByStableRef.get(stableRef);
  }

  public void open(Cause cause, Instant now) {
    update(incident(cause, false, now));
  }

  /** Opens an incident for a member that has been dead since the cause began. */
  Incident openForDeath(Cause cause, boolean defaultNamed, Instant now) {
    Incident death =
        incident(cause, defaultNamed, now).withSubject(cause.subject(), true, cause.since());
    return update(death);
  }

  private Incident incident(Cause cause, boolean defaultNamed, Instant now) {
    Alert alert =
        Alert.firing(
            HashedKeys.random(random),
            cause.kind(),
            cause.group(),
            cause.member(),
            cause.since(),
            cause.facts());
    Phase phase = cause.grace().isZero() ? Phase.OPEN : Phase.GRACE;
    Instant due = now.plus(cause.grace());
    return new Incident(
        ++lastNumber,
        alert,
        cause.subject(),
        phase,
        due,
        false,
        now,
        Map.of(),
        defaultNamed,
        null,
        List.of());
  }

  /** Returns it as it is stored. */
  public Incident update(Incident incident) {
    boolean noRoom =
        hasOutput(incident)
            && byHasOutput.count(true) >= MAX_OUTPUTS
            && table.get(incident.key()).filter(Incidents::hasOutput).isEmpty();
    Incident stored = noRoom ? incident.with(incident.alert().facts().withOutput(null)) : incident;
    history.changed(table.get(stored.key()).orElse(null), stored);
    table.put(stored);
    return stored;
  }

  private static boolean hasOutput(Incident incident) {
    return incident.alert().facts().output() != null;
  }

  public void drop(Incident incident, Instant now) {
    history.dropped(incident, now);
    table.remove(incident.key());
  }

  public void resolve(Incident incident, Resolution resolution) {
    if (incident.phase() == Phase.GRACE) {
      history.forgiven(incident, resolution);
      table.remove(incident.key());
    } else {
      Phase phase = silenced(incident) ? Phase.RESOLVED_SILENCED : Phase.RESOLVED;
      update(incident.resolvedBy(resolution, phase));
    }
  }

  /** Opens the incidents whose grace has run out. */
  public void endGrace(Instant now) {
    for (Incident incident : inPhase(Phase.GRACE)) {
      if (!now.isBefore(incident.due())) {
        update(incident.withPhase(Phase.OPEN));
        journal.checkpoint();
      }
    }
  }

  /**
   * Makes the unresolved incidents of one kind match the causes that hold now.
   *
   * @param ending how an incident whose cause is gone has ended
   */
  public void match(
      AlertKind kind, List<Cause> causes, Function<Incident, Resolution> ending, Instant now) {
    Map<String, Cause> unmatched = new LinkedHashMap<>();
    causes.forEach(cause -> unmatched.putIfAbsent(cause.subject(), cause));
    for (Incident incident : unresolved(kind)) {
      Cause cause = unmatched.remove(incident.subject());
      if (cause == null) {
        resolve(incident, ending.apply(incident));
      } else if (!cause.facts().equals(incident.alert().facts())) {
        update(incident.with(cause.facts()));
      }
      journal.checkpoint();
    }
    for (Cause cause : unmatched.values()) {
      open(cause, now);
      journal.checkpoint();
    }
  }
}
