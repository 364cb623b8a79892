package io.belfry.monitor.decide.roster;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.state.Index;
import io.belfry.monitor.state.Journal;
import io.belfry.monitor.state.LeaderState;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberInstance.Phase;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds a dead member's replacement among those that joined before the death showed. A supervisor
 * often starts a killed worker again before ZooKeeper has expired the old session, a deploy starts
 * the new members before it stops the old, and a farewell may come late.
 *
 * <p>A replacement has the same name, or like the dead member the default name on the same host. In
 * a pool it may have any name.
 */
final class ReplacementFinder {
  /** How long a dead member's node may linger, if the member does not state its session timeout. */
  private static final Duration NAMED_LAG = Duration.ofMinutes(2);

  private static final Duration UNNAMED_LAG = Duration.ofSeconds(10);

  /** Longer, since two foreign nodes with one name are hardly ever two workers. */
  private static final Duration FOREIGN_LAG = Duration.ofMinutes(5);

  /** Outlasts the usual foreign session of a minute. */
  private static final Duration POOL_LAG = Duration.ofSeconds(90);

  /** Members that join within these times started together, and do not replace each other. */
  private static final Duration OWN_START = Duration.ofSeconds(10);

  private static final Duration FLEET_START = Duration.ofMinutes(1);

  private static final Duration LONGEST_DEPLOY = Duration.ofHours(2);

  private final Table<MemberInstance> seats;
  private final Journal journal;
  private final Policy policy;
  private final Instant watchingSince;
  private final Index<MemberRef, MemberInstance> byLineage;
  private final Index<MemberRef, MemberInstance> aliveByLineage;
  private final Index<MemberRef, MemberInstance> aliveByName;
  private final Index<String, MemberInstance> aliveByGroup;
  private final Index<String, MemberInstance> overlapping;

  ReplacementFinder(LeaderState state, Policy policy, Instant now) {
    this.policy = policy;
    seats = state.roster();
    journal = state.journal();
    watchingSince = now;
    byLineage = seats.index(seat -> true, seat -> seat.latest().lineage());
    aliveByLineage = seats.index(MemberInstance::alive, seat -> seat.latest().lineage());
    aliveByName = seats.index(MemberInstance::alive, MemberInstance::who);
    aliveByGroup = seats.index(MemberInstance::alive, MemberInstance::group);
    overlapping = seats.index(seat -> seat.overlap() != null, MemberInstance::group);
  }

  /**
   * Marks an arrival that has ended no death, if it may replace a member that still seems alive.
   *
   * @param newcomer whether it may take the place of any member of its group
   */
  MemberInstance mark(MemberInstance arrival, boolean newcomer) {
    MemberNode node = arrival.latest();
    if (aliveByName.count(node.who()) > 0) {
      return arrival.withOverlap(lag(node, node.foreign() ? FOREIGN_LAG : NAMED_LAG));
    }
    Optional<MemberInstance> oldest =
        newcomer ? aliveByGroup.first(node.group()) : aliveByLineage.first(node.lineage());
    if (oldest.isEmpty() || startedTogether(oldest.get(), arrival)) {
      return arrival;
    }
    Duration lag = lag(node, UNNAMED_LAG);
    return arrival.withOverlap(newcomer ? Collections.max(List.of(lag, POOL_LAG)) : lag);
  }

  boolean anyMarked() {
    return !overlapping.all().isEmpty();
  }

  /** ZooKeeper expires a session up to one tick late, and a tick is at most half its timeout. */
  private static Duration lag(MemberNode node, Duration unknown) {
    Duration timeout = node.sessionTimeout();
    return timeout == null ? unknown : timeout.plus(timeout.dividedBy(2)).plusSeconds(1);
  }

  /**
   * The replacement of a member whose node went without a farewell.
   *
   * @param ending says whether a seat ends in this turn too
   */
  Optional<MemberInstance> ofLost(MemberInstance dead, Predicate<String> ending) {
    // A worker may be killed and restarted at once, but two that are lost together are two deaths.
    Predicate<MemberInstance> quickRestart =
        next ->
            next.who().equals(dead.who())
                && (next.live() ? !ending.test(next.key()) : next.phase() != Phase.LOST);
    return first(
        dead,
        overlapping(dead, ending).filter(quickRestart.or(next -> !startedTogether(dead, next))));
  }

  /** The member that was started so that this one could leave. */
  Optional<MemberInstance> ofLeaver(MemberInstance gone, Predicate<String> ending) {
    return first(gone, overlapping(gone, ending).filter(next -> !startedTogether(gone, next)));
  }

  private Stream<MemberInstance> overlapping(MemberInstance dead, Predicate<String> ending) {
    return overlapping.get(dead.group()).stream()
        .filter(next -> next.latest().zxid() > dead.latest().zxid())
        .filter(next -> !next.successor() && mayReplace(next, dead, ending));
  }

  /** The replacement of a member that ended at that time, and whose farewell has come only now. */
  Optional<MemberInstance> since(MemberInstance dead, Instant ended, Predicate<String> ending) {
    // Farewells come in any order, so a later life may have ended the death before this one.
    Predicate<MemberInstance> free =
        next ->
            !next.successor()
                || (!dead.successor()
                    && next.vacated() != null
                    && next.vacated().isBefore(dead.began()));
    List<MemberInstance> pool = inPool(dead) ? aliveByGroup.get(dead.group()) : List.of();
    return first(
        dead,
        Stream.concat(byLineage.get(dead.latest().lineage()).stream(), pool.stream())
            .filter(free)
            .filter(next -> next.began().isAfter(ended) && mayReplace(next, dead, ending)));
  }

  /** The return of a member that is known only from its farewell, which waited to be read. */
  Optional<MemberInstance> ofUnseen(MemberInstance dead) {
    return first(
        dead,
        aliveByLineage.get(dead.latest().lineage()).stream()
            .filter(next -> !next.successor() && next.latest().zxid() > dead.latest().zxid()));
  }

  /**
   * The members that a deploy has brought into a pool, if this was the last of the old ones. While
   * an old one remains, the pool has only grown, and a loss is a death.
   */
  List<MemberInstance> ofDeploy(MemberInstance last, Predicate<String> ending, Instant now) {
    Predicate<MemberInstance> old = seat -> seat.began().isBefore(last.began().plus(FLEET_START));
    // The oldest alone nearly always decides, so a death costs the same in a pool of any size.
    if (!inPool(last) || aliveByGroup.first(last.group()).filter(old).isPresent()) {
      return List.of();
    }
    List<MemberInstance> left = aliveByGroup.get(last.group());
    return left.stream().anyMatch(old)
        ? List.of()
        : left.stream()
            .filter(seat -> !seat.successor() && !ending.test(seat.key()))
            .filter(seat -> now.isBefore(seat.began().plus(LONGEST_DEPLOY)))
            .toList();
  }

  private boolean mayReplace(MemberInstance next, MemberInstance dead, Predicate<String> ending) {
    if (next.key().equals(dead.key()) || next.live() != next.alive()) {
      return false;
    }
    // One that shares its name with a live member is kept for that member's death.
    return next.who().equals(dead.who())
        || next.latest().lineage().equals(dead.latest().lineage())
        || (inPool(dead)
            && next.live()
            && !ending.test(next.key())
            && aliveByName.count(next.who()) == 1);
  }

  private static Optional<MemberInstance> first(
      MemberInstance dead, Stream<MemberInstance> candidates) {
    return candidates.min(
        Comparator.comparing((MemberInstance next) -> !next.who().equals(dead.who()))
            .thenComparing(MemberInstance::began)
            .thenComparing(next -> next.latest().zxid()));
  }

  private boolean inPool(MemberInstance seat) {
    return policy.rule(seat.group()).pool();
  }

  private static boolean startedTogether(MemberInstance older, MemberInstance next) {
    return next.began()
        .isBefore(older.began().plus(older.latest().foreign() ? FLEET_START : OWN_START));
  }

  /**
   * Unmarks those whose elders have proved to be alive. Only time within this term counts: before
   * it, either nobody was watching or ZooKeeper may have been away, which renews every session.
   */
  void expire(Instant now) {
    for (MemberInstance seat : overlapping.all()) {
      Instant from = Collections.max(List.of(seat.began(), watchingSince));
      if (!now.isBefore(from.plus(requireNonNull(seat.overlap())))) {
        seats.put(seat.withOverlap(null));
        journal.checkpoint();
      }
    }
  }
}
