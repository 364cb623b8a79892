package io.belfry.monitor.decide.incident;

import static io.belfry.monitor.notice.AlertKind.GATEWAY_UNREACHABLE;
import static io.belfry.monitor.notice.AlertKind.MEMBER_DOWN;
import static io.belfry.monitor.notice.AlertKind.MEMBER_FLAPPING;

import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.incident.Incidents.Cause;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.table.Journal;
import io.belfry.monitor.state.table.LeaderState;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Decides which incident a death belongs to, and which death an arrival resolves. */
public final class DeathIncidents {
  static final String LEFT_CLEANLY = "it left cleanly, but its group has always: true";

  private final Incidents incidents;
  private final Journal journal;
  private final Policy policy;
  private final FlapDetector flaps;

  public DeathIncidents(LeaderState state, Incidents incidents, Policy policy) {
    this.incidents = incidents;
    this.policy = policy;
    journal = state.journal();
    flaps = new FlapDetector(policy.tuning().flapWindow(), state.incidents().all());
  }

  /** Keeps the count of recent deaths, of which those that grace forgave are stored nowhere. */
  public void continueFrom(DeathIncidents previous) {
    flaps.continueFrom(previous.flaps);
  }

  /**
   * Reports a death.
   *
   * @param replacement the instance that has already replaced it
   * @param ended earlier than now if its farewell came late
   */
  public void died(
      MemberInstance instance,
      Facts facts,
      Optional<MemberInstance> replacement,
      Instant ended,
      Instant now) {
    if (!policy.rule(instance.group()).deaths()) {
      return;
    }
    // By name too: a killed instance's session may expire after the crash loop began.
    Incident loop =
        incidents
            .unresolved(instance.ref(), MEMBER_FLAPPING)
            .or(() -> find(instance, MEMBER_FLAPPING))
            .orElse(null);
    // A loop stands for one member. While that is down, a further death is another member's.
    if (loop != null && (replacement.isPresent() || !loop.memberDead())) {
      int deaths = Objects.requireNonNullElse(loop.alert().facts().deaths(), 0) + 1;
      Incident counted = loop.with(facts.withDeaths(deaths));
      String subject =
          replacement.filter(MemberInstance::live).map(MemberInstance::key).orElse(loop.subject());
      incidents.update(
          replacement.isEmpty()
              ? counted.withSubject(instance.key(), true, ended)
              : counted.withSubject(subject, loop.memberDead(), now));
      return;
    }
    // A worker with the default name that ran for long is not part of another worker's crash loop.
    boolean steady =
        instance.latest().defaultNamed()
            && now.isAfter(instance.changed().plus(policy.tuning().flapWindow()));
    int deathCount = steady || loop != null ? 1 : flaps.died(instance.stableRef(), now);
    Incident death = open(instance, facts, deathCount, ended, now);
    replacement.ifPresent(next -> end(death, next, now));
  }

  /** Reports a clean leave where members must always be present. It is not counted as a crash. */
  public void leftButRequired(MemberInstance instance, Facts facts, Instant ended, Instant now) {
    open(instance, facts.withDetail(LEFT_CLEANLY), 1, ended, now);
  }

  private Incident open(
      MemberInstance instance, Facts facts, int deathCount, Instant ended, Instant now) {
    if (deathCount >= policy.tuning().flapDeaths()) {
      MemberRef stableRef = instance.stableRef();
      Facts counted = facts.withDeaths(deathCount);
      return incidents.openForDeath(
          Cause.of(MEMBER_FLAPPING, instance.key(), stableRef, ended, counted, Duration.ZERO),
          false,
          now);
    }
    // A dispatcher that cannot reach a gateway often knows of its death before ZooKeeper does.
    Incident unreachable = find(instance, GATEWAY_UNREACHABLE).orElse(null);
    if (unreachable != null) {
      Incident death = withExit(unreachable, facts).withSubject(instance.key(), true, ended);
      incidents.update(death);
      return death;
    }
    Duration grace = policy.rule(instance.group()).grace();
    return incidents.openForDeath(
        Cause.of(MEMBER_DOWN, instance.key(), instance.ref(), ended, facts, grace),
        instance.latest().defaultNamed(),
        now);
  }

  /** Adds the exit status and output from a farewell that came after the death was reported. */
  public void addExit(MemberInstance instance, Facts exit) {
    incidentsOf(instance).forEach(incident -> incidents.update(withExit(incident, exit)));
  }

  /** A clean leave ends a crash loop, and a death that was only a lost connection. */
  public void left(MemberInstance instance, Instant now) {
    incidentsOf(instance).forEach(incident -> incidents.resolve(incident, Resolution.closed(now)));
  }

  /**
   * Resolves at most one death, and returns the time of that death.
   *
   * @param replacesAny whether it may replace any member of its group
   * @param before says whether a death came before the arrival; later deaths are not resolved
   */
  public Optional<Instant> arrived(
      MemberInstance instance, boolean replacesAny, Predicate<Incident> before, Instant now) {
    flaps.returned(instance.stableRef());
    Predicate<Incident> earlier = before.and(Incident::memberDead);
    Optional<Incident> death =
        Stream.of(incidents.unresolved(instance.ref()), incidents.openDeaths(instance.stableRef()))
            .flatMap(List::stream)
            .filter(earlier)
            .max(likelihood(instance));
    if (death.isPresent()) {
      end(death.get(), instance, now);
      return death.map(Incident::changed);
    }
    Optional<Incident> other =
        replacesAny
            ? incidents.oldestOpenDeath(instance.group()).filter(earlier)
            : Optional.empty();
    other.ifPresent(
        oldest -> incidents.resolve(oldest, Resolution.replaced(now, instance.latest().name())));
    return other.map(Incident::changed);
  }

  /**
   * Orders deaths by how likely the instance is that member's restart. The latest wins a tie, so
   * that a worker that restarts often does not resolve another's old death before it reaches an
   * {@code after} channel.
   */
  private static Comparator<Incident> likelihood(MemberInstance instance) {
    return Comparator.comparing((Incident death) -> death.subject().equals(instance.key()))
        .thenComparing(death -> death.kind() == MEMBER_FLAPPING)
        .thenComparing(death -> death.ref().equals(instance.ref()))
        .thenComparing(
            death -> Objects.equals(death.alert().facts().host(), instance.latest().host()))
        .thenComparing(Incident::number);
  }

  private void end(Incident death, MemberInstance replacement, Instant now) {
    flaps.returned(death.stableRef());
    if (death.kind() == MEMBER_FLAPPING) {
      incidents.update(death.withSubject(replacement.key(), false, now));
    } else if (death.ref().equals(replacement.ref())
        || death.ref().equals(replacement.stableRef())) {
      incidents.resolve(death, Resolution.recovered(now));
    } else {
      incidents.resolve(death, Resolution.replaced(now, replacement.latest().name()));
    }
  }

  /** Ends the crash loops that have had no death or restart for a whole window. */
  public void endLoops(Instant now) {
    for (Incident loop : incidents.unresolved(MEMBER_FLAPPING)) {
      if (now.isBefore(loop.changed().plus(policy.tuning().flapWindow()))) {
        continue;
      }
      incidents.resolve(
          loop, loop.memberDead() ? Resolution.closed(now) : Resolution.recovered(now));
      if (loop.memberDead()) {
        Facts facts = loop.alert().facts();
        incidents.openForDeath(
            Cause.of(MEMBER_DOWN, loop.subject(), loop.ref(), loop.changed(), facts, Duration.ZERO),
            false,
            now);
      }
      journal.checkpoint();
    }
  }

  private List<Incident> incidentsOf(MemberInstance instance) {
    return Stream.of(instance.ref(), instance.stableRef())
        .distinct()
        .flatMap(ref -> incidents.unresolved(ref).stream())
        .filter(incident -> incident.subject().equals(instance.key()))
        .toList();
  }

  private Optional<Incident> find(MemberInstance instance, AlertKind kind) {
    return incidentsOf(instance).stream().filter(found -> found.kind() == kind).findFirst();
  }

  private static Incident withExit(Incident incident, Facts exit) {
    return incident.with(
        incident.alert().facts().withExitStatus(exit.exitStatus()).withOutput(exit.output()));
  }
}
