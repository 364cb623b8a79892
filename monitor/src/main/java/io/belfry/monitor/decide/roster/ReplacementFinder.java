package io.belfry.monitor.decide.roster;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Times;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberInstance.Phase;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.table.Index;
import io.belfry.monitor.state.table.Journal;
import io.belfry.monitor.state.table.LeaderState;
import io.belfry.monitor.state.table.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds a dead member's replacement among those that joined before the death was detected. A
 * supervisor often starts a killed worker again before ZooKeeper has expired the old session, a
 * deploy starts the new members before it stops the old, and a farewell may come late.
 *
 * <p>A replacement has the same name, or like the dead member the default name on the same host. In
 * a pool it may have any name.
 */
final class ReplacementFinder {
  /** How long a dead member's node may linger, if the member does not state its session timeout. */
  private static final Duration NAMED_LAG = Duration.ofMinutes(2);

  private static final Duration DEFAULT_NAME_LAG = Duration.ofSeconds(10);

  /** Longer, since two foreign nodes with one name are hardly ever two workers. */
  private static final Duration FOREIGN_LAG = Duration.ofMinutes(5);

  /** Outlasts the usual foreign session of a minute. */
  private static final Duration POOL_LAG = Duration.ofSeconds(90);

  /** Members that join within these times started together, and do not replace each other. */
  private static final Duration OWN_START = Duration.ofSeconds(10);

  private static final Duration FLEET_START = Duration.ofMinutes(1);

  private static final Duration LONGEST_DEPLOY = Duration.ofHours(2);

  private final Table<MemberInstance> instances;
  private final Journal journal;
  private final Policy policy;
  private final Index<MemberRef, MemberInstance> byStableRef;
  private final Index<MemberRef, MemberInstance> aliveByStableRef;
  private final Index<MemberRef, MemberInstance> aliveByName;
  private final Index<String, MemberInstance> aliveByGroup;
  private final Index<String, MemberInstance> overlapping;
  private Instant watchingSince;

  ReplacementFinder(LeaderState state, Policy policy, Instant now) {
    this.policy = policy;
    instances = state.roster();
    journal = state.journal();
    watchingSince = now;
    byStableRef = instances.index(instance -> true, MemberInstance::stableRef);
    aliveByStableRef = instances.index(MemberInstance::alive, MemberInstance::stableRef);
    aliveByName = instances.index(MemberInstance::alive, MemberInstance::ref);
    aliveByGroup = instances.index(MemberInstance::alive, MemberInstance::group);
    overlapping = instances.index(instance -> instance.overlap() != null, MemberInstance::group);
  }

  void continueFrom(ReplacementFinder previous) {
    watchingSince = previous.watchingSince;
  }

  /**
   * Marks an arrival that has resolved no death, if it may replace a member that still seems alive.
   *
   * @param replacesAny whether it may replace any member of its group
   */
  MemberInstance mark(MemberInstance arrival, boolean replacesAny) {
    MemberNode node = arrival.latest();
    if (aliveByName.count(node.ref()) > 0) {
      return arrival.withOverlap(lag(node, node.foreign() ? FOREIGN_LAG : NAMED_LAG));
    }
    Optional<MemberInstance> oldest =
        replacesAny ? aliveByGroup.first(node.group()) : aliveByStableRef.first(node.stableRef());
    if (oldest.isEmpty() || startedTogether(oldest.get(), arrival)) {
      return arrival;
    }
    Duration lag = lag(node, DEFAULT_NAME_LAG);
    return arrival.withOverlap(replacesAny ? Collections.max(List.of(lag, POOL_LAG)) : lag);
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
   * @param ending says whether an instance ends in this cycle too
   */
  Optional<MemberInstance> forLost(MemberInstance dead, Predicate<String> ending) {
    // A worker may be killed and restarted at once, but two that are lost together are two deaths.
    Predicate<MemberInstance> quickRestart =
        next ->
            next.ref().equals(dead.ref())
                && (next.live() ? !ending.test(next.key()) : next.phase() != Phase.LOST);
    return first(
        dead,
        overlapping(dead, ending).filter(quickRestart.or(next -> !startedTogether(dead, next))));
  }

  /** The member that was started so that this one could leave. */
  Optional<MemberInstance> forLeaver(MemberInstance gone, Predicate<String> ending) {
    return first(gone, overlapping(gone, ending).filter(next -> !startedTogether(gone, next)));
  }

  private Stream<MemberInstance> overlapping(MemberInstance dead, Predicate<String> ending) {
    return overlapping.get(dead.group()).stream()
        .filter(next -> next.latest().zxid() > dead.latest().zxid())
        .filter(next -> !next.successor() && mayReplace(next, dead, ending));
  }

  /** The replacement of a member that ended at that time, and whose farewell has come only now. */
  Optional<MemberInstance> forLateFarewell(
      MemberInstance dead, Instant ended, Predicate<String> ending) {
    // Farewells come in any order, so a later instance may already have been matched with the death
    // before this one.
    Predicate<MemberInstance> free =
        next ->
            !next.successor()
                || (!dead.successor()
                    && next.predecessorEnded() != null
                    && next.predecessorEnded().isBefore(dead.began()));
    List<MemberInstance> pool = inPool(dead) ? aliveByGroup.get(dead.group()) : List.of();
    return first(
        dead,
        Stream.concat(byStableRef.get(dead.stableRef()).stream(), pool.stream())
            .filter(free)
            .filter(next -> next.began().isAfter(ended) && mayReplace(next, dead, ending)));
  }

  /** The restart of an instance that is known only by its farewell. */
  Optional<MemberInstance> forUnseen(MemberInstance dead) {
    return first(
        dead,
        aliveByStableRef.get(dead.stableRef()).stream()
            .filter(next -> !next.successor() && next.latest().zxid() > dead.latest().zxid()));
  }

  /**
   * The members that a deploy has brought into a pool, if this was the last of the old ones. While
   * an old one remains, the pool has only grown, and a loss is a death.
   */
  List<MemberInstance> forDeploy(MemberInstance last, Predicate<String> ending, Instant now) {
    Predicate<MemberInstance> old =
        instance -> instance.began().isBefore(last.began().plus(FLEET_START));
    // Checking the oldest is nearly always enough, so a death costs the same in any size of pool.
    if (!inPool(last) || aliveByGroup.first(last.group()).filter(old).isPresent()) {
      return List.of();
    }
    List<MemberInstance> left = aliveByGroup.get(last.group());
    return left.stream().anyMatch(old)
        ? List.of()
        : left.stream()
            .filter(instance -> !instance.successor() && !ending.test(instance.key()))
            .filter(instance -> now.isBefore(instance.began().plus(LONGEST_DEPLOY)))
            .toList();
  }

  private boolean mayReplace(MemberInstance next, MemberInstance dead, Predicate<String> ending) {
    if (next.key().equals(dead.key()) || next.live() != next.alive()) {
      return false;
    }
    // One that shares its name with a live member is kept for that member's death.
    return next.ref().equals(dead.ref())
        || next.stableRef().equals(dead.stableRef())
        || (inPool(dead)
            && next.live()
            && !ending.test(next.key())
            && aliveByName.count(next.ref()) == 1);
  }

  private static Optional<MemberInstance> first(
      MemberInstance dead, Stream<MemberInstance> candidates) {
    return candidates.min(
        Comparator.comparing((MemberInstance next) -> !next.ref().equals(dead.ref()))
            .thenComparing(MemberInstance::began)
            .thenComparing(next -> next.latest().zxid()));
  }

  private boolean inPool(MemberInstance instance) {
    return policy.rule(instance.group()).pool();
  }

  private static boolean startedTogether(MemberInstance older, MemberInstance next) {
    return next.began()
        .isBefore(older.began().plus(older.latest().foreign() ? FLEET_START : OWN_START));
  }

  /**
   * Unmarks an instance once the older one has outlived the overlap, and so is alive. Only time
   * within this leadership counts: before it, either no monitor was watching or ZooKeeper may have
   * been down, which renews every session. An absence of any receiver likewise renews the members
   * over HTTP.
   */
  void expire(Instant leasesUndelayed, Instant now) {
    for (MemberInstance instance : overlapping.all()) {
      Instant from =
          Times.later(
              instance.began(), instance.latest().leased() ? leasesUndelayed : watchingSince);
      if (!now.isBefore(from.plus(requireNonNull(instance.overlap())))) {
        instances.put(instance.withOverlap(null));
        journal.checkpoint();
      }
    }
  }
}
