package io.belfry.monitor.decide.roster;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.history.HistoryRecorder;
import io.belfry.monitor.decide.incident.DeathIncidents;
import io.belfry.monitor.decide.roster.Observation.FarewellNode;
import io.belfry.monitor.decide.roster.Observation.GoneNode;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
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

/** Compares each observation with the stored instances, to find joins, leaves and deaths. */
public final class Roster {
  private static final Duration KEEP_ENDED = Duration.ofMinutes(10);
  private static final int MAX_ENDED = 10_000;

  private final Table<MemberInstance> instances;
  private final Journal journal;
  private final DeathIncidents deaths;
  private final HistoryRecorder history;
  private final ReconnectGrace reconnectGrace;
  private final ReplacementFinder replacements;
  private final Policy policy;
  private final Index<MemberRef, MemberInstance> byName;
  private final Index<String, MemberInstance> byGroup;
  private final Index<String, MemberInstance> aliveByGroup;
  private final Index<Boolean, MemberInstance> byEnded;
  private final Index<String, MemberInstance> withProblems;

  public Roster(
      LeaderState state,
      DeathIncidents deaths,
      HistoryRecorder history,
      Policy policy,
      ReconnectGrace reconnectGrace,
      Instant now) {
    this.policy = policy;
    replacements = new ReplacementFinder(state, policy, now);
    this.deaths = deaths;
    this.history = history;
    this.reconnectGrace = reconnectGrace;
    instances = state.roster();
    journal = state.journal();
    byName = instances.index(instance -> true, MemberInstance::ref);
    byGroup = instances.index(instance -> true, MemberInstance::group);
    aliveByGroup = instances.index(MemberInstance::alive, MemberInstance::group);
    byEnded = instances.index(instance -> true, one -> !one.live() && one.nodes().isEmpty());
    withProblems = instances.index(Roster::hasProblem, MemberInstance::group);
  }

  private static boolean hasProblem(MemberInstance instance) {
    MemberNode latest = instance.latest();
    return instance.live() && (latest.stalledSince() != null || !latest.problems().isEmpty());
  }

  /** The live members that are stalled or have a problem. */
  public List<MemberInstance> withProblems() {
    return withProblems.all();
  }

  public Optional<MemberInstance> live(String key) {
    return instances.get(key).filter(MemberInstance::live);
  }

  public Optional<MemberInstance> oldestLive(MemberRef ref) {
    return byName.get(ref).stream()
        .filter(MemberInstance::live)
        .min(Comparator.comparing(instance -> instance.latest().zxid()));
  }

  public int count(String group) {
    return aliveByGroup.count(group);
  }

  public boolean contains(String instanceKey) {
    return instances.get(instanceKey).isPresent();
  }

  /** How many children the folder should have. */
  public int nodesAt(GroupFolder folder) {
    return at(folder).stream().mapToInt(instance -> instance.nodes().size()).sum();
  }

  private List<MemberInstance> at(GroupFolder folder) {
    return byGroup.get(folder.group()).stream()
        .filter(instance -> instance.latest().pattern().equals(folder.pattern()))
        .toList();
  }

  /** Whether a decision waits to see if ZooKeeper expires a member's session. */
  public boolean awaitsExpiry() {
    return replacements.anyMarked();
  }

  /** Whether a missing node may be about to be recreated; see {@link ReconnectGrace}. */
  public boolean mayRegisterAgain(String key, Instant now) {
    return live(key).filter(known -> reconnectGrace.mayApplyTo(known, now)).isPresent();
  }

  /** Handles deaths and leaves before arrivals, so that a simultaneous arrival hides no death. */
  public void apply(Observation seen, Instant now) {
    Map<String, FarewellNode> farewells = new LinkedHashMap<>();
    seen.farewells().forEach(farewell -> farewells.put(farewell.member().instanceKey(), farewell));
    Map<String, Set<String>> remaining = remainingNodes(seen);
    List<MemberNode> arrivals = new ArrayList<>();
    for (MemberNode node : seen.present()) {
      MemberInstance instance = instances.get(node.instanceKey()).orElse(null);
      if (instance == null || instance.phase() == Phase.LOST) {
        arrivals.add(node);
      } else if (recreated(instance, node) && !reconnectGrace.allowsRecreate(instance, node, now)) {
        remaining.put(instance.key(), new HashSet<>());
        arrivals.add(node);
      } else {
        // A recreated node replaces itself, so it must not replace another member too.
        boolean again = recreated(instance, node);
        instances.put(
            (again ? instance.withPhase(Phase.LIVE, now).asSuccessor(now) : instance).with(node));
        journal.checkpoint();
        remaining.getOrDefault(instance.key(), new HashSet<>()).add(node.nodeKey());
      }
    }
    Predicate<String> ending =
        key ->
            farewells.containsKey(key)
                || (remaining.containsKey(key) && remaining.get(key).isEmpty());
    Set<String> arriving =
        arrivals.stream().map(MemberNode::instanceKey).collect(Collectors.toSet());
    for (FarewellNode farewell : farewells.values()) {
      MemberInstance instance = instances.get(farewell.member().instanceKey()).orElse(null);
      if (instance != null) {
        applyFarewell(instance, farewell, Optional.empty(), ending, now);
      } else if (!arriving.contains(farewell.member().instanceKey())) {
        arrivals.add(farewell.member());
      }
    }
    remaining.forEach(
        (key, nodes) ->
            instances.get(key).ifPresent(known -> keepNodes(known, nodes, ending, now)));
    Function<MemberNode, Instant> began =
        node ->
            arriving.contains(node.instanceKey())
                ? now
                : requireNonNull(farewells.get(node.instanceKey())).began(now);
    arrivals.sort(Comparator.comparing(began).thenComparing(MemberNode::zxid));
    for (MemberNode node : arrivals) {
      boolean hasNode = arriving.contains(node.instanceKey());
      Optional<MemberInstance> instance = arrive(node, hasNode, began.apply(node), farewells, now);
      FarewellNode farewell = farewells.get(node.instanceKey());
      if (farewell != null && instance.isPresent()) {
        var returned = replacements.forUnseen(instance.get());
        applyFarewell(instance.get(), farewell, returned, key -> false, now);
      }
      journal.checkpoint();
    }
  }

  /** For each instance that may have lost a node, the nodes that it certainly still has. */
  private Map<String, Set<String>> remainingNodes(Observation seen) {
    Map<String, Set<String>> remaining = new LinkedHashMap<>();
    for (GroupFolder folder : seen.folders()) {
      if (seen.listed().contains(folder.key())) {
        at(folder).forEach(instance -> remaining.put(instance.key(), new HashSet<>()));
      }
    }
    for (GoneNode gone : seen.gone()) {
      instances
          .get(gone.instanceKey())
          .map(known -> remaining.computeIfAbsent(known.key(), key -> new HashSet<>(known.nodes())))
          .ifPresent(nodes -> nodes.remove(gone.nodeKey()));
    }
    return remaining;
  }

  private static boolean recreated(MemberInstance instance, MemberNode node) {
    MemberNode before = instance.latest();
    return node.foreign() && before.zxid() != 0 && node.zxid() != 0 && before.zxid() != node.zxid();
  }

  private void keepNodes(
      MemberInstance instance, Set<String> nodes, Predicate<String> ending, Instant now) {
    if (instance.live() && nodes.isEmpty()) {
      var next = replacements.forLost(instance, ending);
      recordDeath(instance.withNodes(nodes), Phase.LOST, lossFacts(instance), next, now, now);
      // One of Belfry's own members would have written a farewell in a deploy.
      if (instance.latest().foreign()) {
        finishDeploy(instance, ending, now);
      }
    } else {
      instances.put(instance.withNodes(nodes));
    }
    journal.checkpoint();
  }

  private static Facts lossFacts(MemberInstance instance) {
    Duration timeout = instance.latest().sessionTimeout();
    return instance.latest().leased() && timeout != null
        ? Facts.NONE.withDetail("no heartbeat for " + timeout.toSeconds() + " s")
        : Facts.NONE;
  }

  /** Returns the new instance, or nothing if it was already known. */
  private Optional<MemberInstance> arrive(
      MemberNode node,
      boolean hasNode,
      Instant began,
      Map<String, FarewellNode> farewells,
      Instant now) {
    MemberInstance known = instances.get(node.instanceKey()).orElse(null);
    if (known != null && known.phase() != Phase.LOST) {
      // A second node of a process that has just arrived, or the node of one that has just left.
      instances.put(known.with(node));
      return Optional.empty();
    }
    boolean persistent = hasNode && node.persistent();
    // A member that is only being restarted replaces no other.
    boolean replacesAny =
        policy.rule(node.group()).pool()
            && !persistent
            && byName.get(node.ref()).stream()
                .noneMatch(instance -> instance.live() || instance.phase() == Phase.LEFT);
    Set<String> nodes = hasNode ? Set.of(node.nodeKey()) : Set.of();
    var fresh = new MemberInstance(node, nodes, Phase.LIVE, began, false, null, null, null);
    MemberInstance instance =
        deaths
            .arrived(fresh, replacesAny, death -> precedes(death, fresh, farewells), now)
            .map(fresh::asSuccessor)
            .orElseGet(() -> replacements.mark(fresh, replacesAny));
    instances.put(instance);
    return Optional.of(instance);
  }

  /** What happened while no monitor ran is all seen at one time, so ZooKeeper's order decides. */
  private static boolean precedes(
      Incident death, MemberInstance arrival, Map<String, FarewellNode> farewells) {
    FarewellNode farewell = farewells.get(death.subject());
    return !death.changed().isAfter(arrival.began())
        && (farewell == null
            || farewell.late()
            || farewell.member().zxid() < arrival.latest().zxid());
  }

  /**
   * Ends an instance as its farewell says.
   *
   * @param returned a member that joined after the farewell was written
   */
  private void applyFarewell(
      MemberInstance instance,
      FarewellNode farewell,
      Optional<MemberInstance> returned,
      Predicate<String> ending,
      Instant now) {
    if (instance.phase() == Phase.LEFT || instance.phase() == Phase.CRASHED) {
      return;
    }
    boolean clean = farewell.data().clean();
    Facts facts =
        Facts.NONE
            .withExitStatus(farewell.data().exitStatus())
            .withOutput(farewell.data().output());
    Instant ended = farewell.ended(now);
    if (clean) {
      history.left(instance, facts, ended);
    }
    if (clean && !policy.rule(instance.group()).always()) {
      instances.put(instance.withPhase(Phase.LEFT, now));
      deaths.left(instance, now);
    } else if (!instance.live()) {
      instances.put(instance.withPhase(clean ? Phase.LEFT : Phase.CRASHED, now));
      deaths.addExit(instance, facts);
    } else {
      var next = farewell.late() ? replacements.forLateFarewell(instance, ended, ending) : returned;
      if (clean) {
        // Its group has always: true, so the member must be replaced.
        next = next.or(() -> replacements.forLeaver(instance, ending));
        instances.put(instance.withPhase(Phase.LEFT, now));
        deaths.left(instance, now);
        next.ifPresentOrElse(
            found -> recordReplacement(instance, found, ended),
            () -> deaths.leftButRequired(instance, withHostAndCount(instance, facts), ended, now));
        finishDeploy(instance, ending, now);
      } else {
        Facts withReason = facts.withDetail(farewell.data().reason());
        recordDeath(instance, Phase.CRASHED, withReason, next, ended, now);
      }
    }
    journal.checkpoint();
  }

  /** Treats an unreachable member as dead if a new instance with its name has joined. */
  public boolean markDeadIfRestarted(MemberInstance instance, Instant now) {
    MemberRef ref = instance.ref();
    var replacement =
        replacements.forLost(instance, key -> false).filter(next -> next.ref().equals(ref));
    if (replacement.isPresent()) {
      recordDeath(instance, Phase.CRASHED, Facts.NONE, replacement, now, now);
    }
    return replacement.isPresent();
  }

  private void recordDeath(
      MemberInstance instance,
      Phase phase,
      Facts facts,
      Optional<MemberInstance> replacement,
      Instant ended,
      Instant now) {
    if (instance.latest().foreign()) {
      instances.remove(instance.key());
    } else {
      instances.put(instance.withPhase(phase, now));
    }
    deaths.died(instance, withHostAndCount(instance, facts), replacement, ended, now);
    replacement.ifPresent(next -> recordReplacement(instance, next, ended));
  }

  private void recordReplacement(MemberInstance gone, MemberInstance replacement, Instant ended) {
    Instant earlier = replacement.predecessorEnded();
    if (earlier != null) {
      // It was matched with an earlier death, which the gone instance had really resolved.
      instances.get(gone.key()).ifPresent(instance -> instances.put(instance.asSuccessor(earlier)));
    }
    instances.put(replacement.asSuccessor(ended));
  }

  private Facts withHostAndCount(MemberInstance instance, Facts facts) {
    return facts.withHost(instance.latest().host()).withLeft(count(instance.group()));
  }

  private void finishDeploy(MemberInstance last, Predicate<String> ending, Instant now) {
    for (MemberInstance next : replacements.forDeploy(last, ending, now)) {
      deaths
          .arrived(next, true, death -> true, now)
          .map(next::asSuccessor)
          .ifPresent(instances::put);
      journal.checkpoint();
    }
  }

  /** Removes the members of a folder that is no longer watched, with no alert. */
  public void drop(GroupFolder folder) {
    at(folder).forEach(this::drop);
  }

  /** Forgets what is over. Before {@code leasesUndelayed}, deaths over HTTP may have shown late. */
  public void prune(Instant leasesUndelayed, Instant now) {
    replacements.expire(leasesUndelayed, now);
    while (byEnded.count(true) > 0) {
      MemberInstance oldest = byEnded.first(true).orElseThrow();
      if (byEnded.count(true) <= MAX_ENDED && now.isBefore(oldest.changed().plus(KEEP_ENDED))) {
        return;
      }
      drop(oldest);
    }
  }

  /** Keeps the time since which members have been watched without a break. */
  public void continueFrom(Roster previous) {
    replacements.continueFrom(previous.replacements);
  }

  private void drop(MemberInstance instance) {
    instances.remove(instance.key());
    journal.checkpoint();
  }
}
