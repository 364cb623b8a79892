package io.belfry.monitor.decide.roster;

import static java.util.Objects.requireNonNull;

import io.belfry.member.format.Farewell;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.incident.DeathIncidents;
import io.belfry.monitor.decide.roster.Observation.Gone;
import io.belfry.monitor.decide.roster.Observation.Goodbye;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Compares what was seen with who was there, and so finds the joins, leaves and deaths. */
public final class Roster {
  private static final Duration KEEP_ENDED = Duration.ofMinutes(10);
  private static final int MOST_ENDED = 10_000;

  private final Table<MemberInstance> seats;
  private final Journal journal;
  private final DeathIncidents deaths;
  private final ReconnectGrace leniency;
  private final ReplacementFinder newcomers;
  private final Policy policy;
  private final Index<MemberRef, MemberInstance> byName;
  private final Index<String, MemberInstance> byGroup;
  private final Index<String, MemberInstance> aliveByGroup;
  private final Index<Boolean, MemberInstance> byOver;
  private final Index<String, MemberInstance> troubled;

  public Roster(
      LeaderState state,
      DeathIncidents deaths,
      Policy policy,
      ReconnectGrace leniency,
      Instant now) {
    this.policy = policy;
    newcomers = new ReplacementFinder(state, policy, now);
    this.deaths = deaths;
    this.leniency = leniency;
    seats = state.roster();
    journal = state.journal();
    byName = seats.index(seat -> true, MemberInstance::who);
    byGroup = seats.index(seat -> true, MemberInstance::group);
    aliveByGroup = seats.index(MemberInstance::alive, MemberInstance::group);
    byOver = seats.index(seat -> true, seat -> !seat.live() && seat.nodes().isEmpty());
    troubled = seats.index(Roster::troubled, MemberInstance::group);
  }

  private static boolean troubled(MemberInstance seat) {
    MemberNode latest = seat.latest();
    return seat.live() && (latest.stalledSince() != null || !latest.problems().isEmpty());
  }

  /** The live members that are stalled or have a problem. */
  public List<MemberInstance> troubled() {
    return troubled.all();
  }

  public Optional<MemberInstance> live(String key) {
    return seats.get(key).filter(MemberInstance::live);
  }

  /** The live members with this name, oldest first. */
  public List<MemberInstance> live(MemberRef who) {
    return byName.get(who).stream()
        .filter(MemberInstance::live)
        .sorted(Comparator.comparing(seat -> seat.latest().zxid()))
        .toList();
  }

  public int count(String group) {
    return aliveByGroup.count(group);
  }

  public List<MemberInstance> at(GroupFolder place) {
    return byGroup.get(place.group()).stream()
        .filter(seat -> seat.latest().source().equals(place.source()))
        .toList();
  }

  public boolean awaitsExpiry() {
    return newcomers.anyMarked();
  }

  public boolean mayRegisterAgain(String seat, Instant now) {
    return live(seat).filter(known -> leniency.mayExcuse(known, now)).isPresent();
  }

  /** Ends come before arrivals, so that an arrival in the same instant hides no death. */
  public void apply(Observation seen, Instant now) {
    Map<String, Goodbye> goodbyes = new LinkedHashMap<>();
    seen.goodbyes().forEach(goodbye -> goodbyes.put(goodbye.member().seat(), goodbye));
    Map<String, Set<String>> remaining = remainingNodes(seen);
    List<MemberNode> arrivals = new ArrayList<>();
    for (MemberNode sighting : seen.present()) {
      MemberInstance seat = seats.get(sighting.seat()).orElse(null);
      if (seat == null || seat.phase() == Phase.LOST) {
        arrivals.add(sighting);
      } else if (madeAgain(seat, sighting) && !leniency.excuses(seat, sighting, now)) {
        remaining.put(seat.key(), new HashSet<>());
        arrivals.add(sighting);
      } else {
        // A node that is made again takes its own place, so it is no newcomer.
        boolean again = madeAgain(seat, sighting);
        seats.put((again ? seat.entering(Phase.LIVE, now).asSuccessor(now) : seat).with(sighting));
        journal.checkpoint();
        remaining.getOrDefault(seat.key(), new HashSet<>()).add(sighting.node());
      }
    }
    Predicate<String> ending =
        key ->
            goodbyes.containsKey(key)
                || (remaining.containsKey(key) && remaining.get(key).isEmpty());
    Set<String> arriving = arrivals.stream().map(MemberNode::seat).collect(Collectors.toSet());
    for (Goodbye goodbye : goodbyes.values()) {
      MemberInstance seat = seats.get(goodbye.member().seat()).orElse(null);
      if (seat != null) {
        bidFarewell(seat, goodbye, Optional.empty(), ending, now);
      } else if (!arriving.contains(goodbye.member().seat())) {
        arrivals.add(goodbye.member());
      }
    }
    remaining.forEach((key, nodes) -> seats.get(key).ifPresent(s -> shrink(s, nodes, ending, now)));
    Function<MemberNode, Instant> began =
        node ->
            arriving.contains(node.seat())
                ? now
                : requireNonNull(goodbyes.get(node.seat())).began(now);
    arrivals.sort(Comparator.comparing(began).thenComparing(MemberNode::zxid));
    for (MemberNode sighting : arrivals) {
      boolean hasNode = arriving.contains(sighting.seat());
      Optional<MemberInstance> seat =
          arrive(sighting, hasNode, began.apply(sighting), goodbyes, now);
      Goodbye goodbye = goodbyes.get(sighting.seat());
      if (goodbye != null && seat.isPresent()) {
        bidFarewell(seat.get(), goodbye, newcomers.ofUnseen(seat.get()), key -> false, now);
      }
      journal.checkpoint();
    }
  }

  /** For each seat that may have lost a node, those of its known nodes that are not in doubt. */
  private Map<String, Set<String>> remainingNodes(Observation seen) {
    Map<String, Set<String>> remaining = new LinkedHashMap<>();
    for (GroupFolder place : seen.places()) {
      if (seen.listed().contains(place.key())) {
        at(place).forEach(seat -> remaining.put(seat.key(), new HashSet<>()));
      }
    }
    for (Gone gone : seen.gone()) {
      seats
          .get(gone.seat())
          .map(seat -> remaining.computeIfAbsent(seat.key(), key -> new HashSet<>(seat.nodes())))
          .ifPresent(nodes -> nodes.remove(gone.node()));
    }
    return remaining;
  }

  private static boolean madeAgain(MemberInstance seat, MemberNode sighting) {
    MemberNode before = seat.latest();
    return sighting.foreign()
        && before.zxid() != 0
        && sighting.zxid() != 0
        && before.zxid() != sighting.zxid();
  }

  private void shrink(
      MemberInstance seat, Set<String> nodes, Predicate<String> ending, Instant now) {
    if (seat.live() && nodes.isEmpty()) {
      die(seat.withNodes(nodes), Phase.LOST, Facts.NONE, newcomers.ofLost(seat, ending), now, now);
      // One of Belfry's own members would have said goodbye in a deploy.
      if (seat.latest().foreign()) {
        finishDeploy(seat, ending, now);
      }
    } else {
      seats.put(seat.withNodes(nodes));
    }
    journal.checkpoint();
  }

  /** Returns its seat, unless it had one already. */
  private Optional<MemberInstance> arrive(
      MemberNode sighting,
      boolean hasNode,
      Instant began,
      Map<String, Goodbye> goodbyes,
      Instant now) {
    MemberInstance known =
        seats.get(sighting.seat()).filter(seat -> seat.phase() != Phase.LOST).orElse(null);
    if (known != null) {
      // A second node of a process that has just arrived, or the node of one that has just left.
      seats.put(known.with(sighting));
      return Optional.empty();
    }
    boolean persistent = hasNode && sighting.persistent();
    // A member that is only being restarted takes nobody's place.
    boolean newcomer =
        policy.rule(sighting.group()).pool()
            && !persistent
            && byName.get(sighting.who()).stream()
                .noneMatch(seat -> seat.live() || seat.phase() == Phase.LEFT);
    Set<String> nodes = hasNode ? Set.of(sighting.node()) : Set.of();
    MemberInstance fresh =
        new MemberInstance(sighting, nodes, Phase.LIVE, began, false, null, null, null);
    MemberInstance seat =
        deaths
            .arrived(fresh, newcomer, death -> precedes(death, fresh, goodbyes), now)
            .map(fresh::asSuccessor)
            .orElseGet(() -> newcomers.mark(fresh, newcomer));
    seats.put(seat);
    return Optional.of(seat);
  }

  /** What happened while no monitor ran is all seen at one time, so ZooKeeper's order decides. */
  private static boolean precedes(
      Incident death, MemberInstance arrival, Map<String, Goodbye> goodbyes) {
    Goodbye goodbye = goodbyes.get(death.subject());
    return !death.changed().isAfter(arrival.began())
        && (goodbye == null || goodbye.late() || goodbye.member().zxid() < arrival.latest().zxid());
  }

  /**
   * Ends a life as its farewell says.
   *
   * @param returned a member that joined after the farewell was written
   */
  private void bidFarewell(
      MemberInstance seat,
      Goodbye goodbye,
      Optional<MemberInstance> returned,
      Predicate<String> ending,
      Instant now) {
    if (seat.phase() == Phase.LEFT || seat.phase() == Phase.CRASHED) {
      return;
    }
    Farewell farewell = goodbye.farewell();
    Facts facts = Facts.NONE.withExitStatus(farewell.exitStatus());
    Instant ended = goodbye.ended(now);
    if (farewell.clean() && !policy.rule(seat.group()).always()) {
      seats.put(seat.entering(Phase.LEFT, now));
      deaths.left(seat, now);
    } else if (!seat.live()) {
      seats.put(seat.entering(farewell.clean() ? Phase.LEFT : Phase.CRASHED, now));
      deaths.explained(seat, farewell.exitStatus());
    } else {
      Optional<MemberInstance> heir =
          goodbye.late() ? newcomers.since(seat, ended, ending) : returned;
      if (farewell.clean()) {
        miss(seat, facts, heir.or(() -> newcomers.ofLeaver(seat, ending)), ended, now);
        finishDeploy(seat, ending, now);
      } else {
        die(seat, Phase.CRASHED, facts.withDetail(farewell.reason()), heir, ended, now);
      }
    }
    journal.checkpoint();
  }

  /** Takes a member that does not answer for dead if its name has joined again. */
  public boolean buryIfRestarted(MemberInstance seat, Instant now) {
    Optional<MemberInstance> heir =
        newcomers.ofLost(seat, key -> false).filter(next -> next.who().equals(seat.who()));
    if (heir.isPresent()) {
      die(seat, Phase.CRASHED, Facts.NONE, heir, now, now);
    }
    return heir.isPresent();
  }

  private void die(
      MemberInstance seat,
      Phase phase,
      Facts facts,
      Optional<MemberInstance> heir,
      Instant ended,
      Instant now) {
    if (seat.latest().foreign()) {
      seats.remove(seat.key());
    } else {
      seats.put(seat.entering(phase, now));
    }
    deaths.died(seat, located(seat, facts), heir, ended, now);
    heir.ifPresent(next -> succeed(seat, next, ended));
  }

  /** A clean leave from a group whose members must always be present. */
  private void miss(
      MemberInstance seat, Facts facts, Optional<MemberInstance> heir, Instant ended, Instant now) {
    seats.put(seat.entering(Phase.LEFT, now));
    deaths.left(seat, now);
    heir.ifPresentOrElse(
        next -> succeed(seat, next, ended),
        () -> deaths.missed(seat, located(seat, facts), ended, now));
  }

  private void succeed(MemberInstance gone, MemberInstance heir, Instant ended) {
    Instant earlier = heir.vacated();
    if (earlier != null) {
      // The heir was taken for the return from an earlier death, which this life turns out to be.
      seats.get(gone.key()).ifPresent(seat -> seats.put(seat.asSuccessor(earlier)));
    }
    seats.put(heir.asSuccessor(ended));
  }

  private Facts located(MemberInstance seat, Facts facts) {
    return facts.withHost(seat.latest().host()).withLeft(count(seat.group()));
  }

  private void finishDeploy(MemberInstance last, Predicate<String> ending, Instant now) {
    for (MemberInstance next : newcomers.ofDeploy(last, ending, now)) {
      deaths.arrived(next, true, death -> true, now).map(next::asSuccessor).ifPresent(seats::put);
      journal.checkpoint();
    }
  }

  /** Takes a place's members off the roster without a word, as it is no longer watched. */
  public void drop(GroupFolder place) {
    at(place).forEach(this::drop);
  }

  public void tidy(Instant now) {
    newcomers.expire(now);
    while (byOver.count(true) > 0) {
      MemberInstance oldest = byOver.first(true).orElseThrow();
      if (byOver.count(true) <= MOST_ENDED && now.isBefore(oldest.changed().plus(KEEP_ENDED))) {
        return;
      }
      drop(oldest);
    }
  }

  private void drop(MemberInstance seat) {
    seats.remove(seat.key());
    journal.checkpoint();
  }
}
