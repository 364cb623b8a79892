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
import io.belfry.monitor.state.Journal;
import io.belfry.monitor.state.LeaderState;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberRef;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which incident a death belongs to, and which death an arrival ends. */
public final class DeathIncidents {
  static final String LEFT_CLEANLY = "it left cleanly, but its group has always: true";

  private final Incidents incidents;
  private final Journal journal;
  private final Policy policy;
  private final FlapDetector streaks;

  public DeathIncidents(LeaderState state, Incidents incidents, Policy policy) {
    this.incidents = incidents;
    this.policy = policy;
    journal = state.journal();
    streaks = new FlapDetector(policy.tuning().flapWindow(), state.incidents().all());
  }

  /**
   * Reports a death.
   *
   * @param heir the member that has already taken its place
   * @param ended earlier than now if its farewell came late
   */
  public void died(
      MemberInstance seat, Facts facts, Optional<MemberInstance> heir, Instant ended, Instant now) {
    if (!policy.rule(seat.group()).deaths()) {
      return;
    }
    // By name too, since a killed life's session may outlast the beginning of the loop.
    Incident loop =
        incidents
            .unresolved(seat.who(), MEMBER_FLAPPING)
            .or(() -> about(seat, MEMBER_FLAPPING))
            .orElse(null);
    // A loop stands for one member. While that is down, a further death is another member's.
    if (loop != null && (heir.isPresent() || !loop.vacant())) {
      int deaths = Objects.requireNonNullElse(loop.alert().facts().deaths(), 0) + 1;
      Incident counted = loop.with(facts.withDeaths(deaths));
      String subject =
          heir.filter(MemberInstance::live).map(MemberInstance::key).orElse(loop.subject());
      incidents.update(
          heir.isEmpty()
              ? counted.about(seat.key(), true, ended)
              : counted.about(subject, loop.vacant(), now));
      return;
    }
    // An unnamed worker that ran steadily is no part of its neighbour's loop.
    boolean steady =
        seat.latest().unnamed() && now.isAfter(seat.changed().plus(policy.tuning().flapWindow()));
    int streak = steady || loop != null ? 1 : streaks.died(seat.latest().lineage(), now);
    Incident death = open(seat, facts, streak, ended, now);
    heir.ifPresent(next -> end(death, next, now));
  }

  /** Reports a clean leave where members must always be present. It is no part of a crash loop. */
  public void missed(MemberInstance seat, Facts facts, Instant ended, Instant now) {
    open(seat, facts.withDetail(LEFT_CLEANLY), 1, ended, now);
  }

  private Incident open(MemberInstance seat, Facts facts, int streak, Instant ended, Instant now) {
    if (streak >= policy.tuning().flapDeaths()) {
      MemberRef lineage = seat.latest().lineage();
      Facts counted = facts.withDeaths(streak);
      return incidents.openDeath(
          Cause.of(MEMBER_FLAPPING, seat.key(), lineage, ended, counted, Duration.ZERO),
          false,
          now);
    }
    // A dispatcher that cannot reach a gateway often knows of its death before ZooKeeper does.
    Incident foretold = about(seat, GATEWAY_UNREACHABLE).orElse(null);
    if (foretold != null) {
      Incident death = withExit(foretold, facts.exitStatus()).about(seat.key(), true, ended);
      incidents.update(death);
      return death;
    }
    Duration grace = policy.rule(seat.group()).grace();
    return incidents.openDeath(
        Cause.of(MEMBER_DOWN, seat.key(), seat.who(), ended, facts, grace),
        seat.latest().unnamed(),
        now);
  }

  /** A member that was taken for dead has said how it crashed. */
  public void explained(MemberInstance seat, @Nullable Integer exitStatus) {
    about(seat).toList().forEach(incident -> incidents.update(withExit(incident, exitStatus)));
  }

  /** A clean leave ends a crash loop, and a death that was only a lost connection. */
  public void left(MemberInstance seat, Instant now) {
    about(seat).toList().forEach(incident -> incidents.resolve(incident, Resolution.closed(now)));
  }

  /**
   * Ends one death at most, and returns when that death was.
   *
   * @param newcomer whether it may take the place of any member of its group
   * @param before says whether a death came before the arrival, which ends no other
   */
  public Optional<Instant> arrived(
      MemberInstance seat, boolean newcomer, Predicate<Incident> before, Instant now) {
    streaks.returned(seat.latest().lineage());
    Predicate<Incident> earlier = before.and(Incident::vacant);
    Optional<Incident> death =
        Stream.of(incidents.unresolved(seat.who()), incidents.vacancies(seat.latest().lineage()))
            .flatMap(List::stream)
            .filter(earlier)
            .max(likelihood(seat));
    if (death.isPresent()) {
      end(death.get(), seat, now);
      return death.map(Incident::changed);
    }
    Optional<Incident> other =
        newcomer ? incidents.oldestVacancy(seat.group()).filter(earlier) : Optional.empty();
    other.ifPresent(
        vacancy -> incidents.resolve(vacancy, Resolution.replaced(now, seat.latest().name())));
    return other.map(Incident::changed);
  }

  /**
   * Orders deaths by how likely the seat is their return. The latest wins a tie, so that one worker
   * that restarts often does not keep another's old death from reaching an {@code after} channel.
   */
  private static Comparator<Incident> likelihood(MemberInstance seat) {
    return Comparator.comparing((Incident death) -> death.subject().equals(seat.key()))
        .thenComparing(death -> death.kind() == MEMBER_FLAPPING)
        .thenComparing(death -> death.who().equals(seat.who()))
        .thenComparing(death -> Objects.equals(death.alert().facts().host(), seat.latest().host()))
        .thenComparing(Incident::number);
  }

  private void end(Incident death, MemberInstance heir, Instant now) {
    streaks.returned(death.lineage());
    if (death.kind() == MEMBER_FLAPPING) {
      incidents.update(death.about(heir.key(), false, now));
    } else if (death.who().equals(heir.who()) || death.who().equals(heir.latest().lineage())) {
      incidents.resolve(death, Resolution.recovered(now));
    } else {
      incidents.resolve(death, Resolution.replaced(now, heir.latest().name()));
    }
  }

  /** Ends the crash loops that have been quiet for a whole window, whether up or down. */
  public void endLoops(Instant now) {
    for (Incident loop : incidents.unresolved(MEMBER_FLAPPING)) {
      if (now.isBefore(loop.changed().plus(policy.tuning().flapWindow()))) {
        continue;
      }
      incidents.resolve(loop, loop.vacant() ? Resolution.closed(now) : Resolution.recovered(now));
      if (loop.vacant()) {
        Facts facts = loop.alert().facts();
        incidents.openDeath(
            Cause.of(MEMBER_DOWN, loop.subject(), loop.who(), loop.changed(), facts, Duration.ZERO),
            false,
            now);
      }
      journal.checkpoint();
    }
  }

  private Stream<Incident> about(MemberInstance seat) {
    return Stream.of(seat.who(), seat.latest().lineage())
        .distinct()
        .flatMap(who -> incidents.unresolved(who).stream())
        .filter(incident -> incident.subject().equals(seat.key()));
  }

  private Optional<Incident> about(MemberInstance seat, AlertKind kind) {
    return about(seat).filter(incident -> incident.kind() == kind).findFirst();
  }

  private static Incident withExit(Incident incident, @Nullable Integer exitStatus) {
    return incident.with(incident.alert().facts().withExitStatus(exitStatus));
  }
}
