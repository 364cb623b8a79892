package io.belfry.push.dispatch;

import static java.util.Comparator.comparingInt;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import io.belfry.push.dispatch.GatewayStatus.State;
import io.belfry.push.message.Partitions;
import io.belfry.push.registry.GatewayRecord;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * The dispatcher's decisions: which gateways there are, which one a client gets, and which ones are
 * reported to on-call. Any thread may call it; no method does I/O.
 */
final class GatewayPool {
  private final Strategy strategy;
  private final int partitions;
  private final LongSupplier monotonicMillis;
  private final Map<String, KnownGateway> gateways = new TreeMap<>();
  private final Map<String, Long> removedAt = new HashMap<>();
  private PartitionPlacement placement;

  GatewayPool(Strategy strategy, int partitions, LongSupplier monotonicMillis) {
    this.strategy = strategy;
    this.partitions = partitions;
    this.monotonicMillis = monotonicMillis;
    placement = new PartitionPlacement(Set.of(), partitions);
  }

  /**
   * Applies the directory's list. A gateway that is missing from it is kept while it answers
   * probes, because the fault may be in ZooKeeper.
   */
  synchronized void setRegistered(List<GatewayRecord> records) {
    long now = monotonicMillis.getAsLong();
    removedAt.values().removeIf(at -> now - at > ClientReports.WINDOW_MILLIS);
    for (GatewayRecord record : records) {
      KnownGateway before = gateways.get(record.name());
      if (before == null || !before.record.equals(record)) {
        var gateway = new KnownGateway(record, now);
        if (before != null || removedAt.containsKey(record.name())) {
          // Reports that are still arriving are about the previous process with this name.
          gateway.clientReports.pause(now);
        }
        gateways.put(record.name(), gateway);
      }
    }
    Set<String> names = records.stream().map(GatewayRecord::name).collect(toSet());
    for (KnownGateway gateway : List.copyOf(gateways.values())) {
      gateway.registered = names.contains(gateway.name());
      if (!gateway.registered) {
        gateway.probeSoon();
        dropIfGone(gateway, now);
      }
    }
  }

  /** The gateways to probe now. The caller must call {@link #onProbeResult} for each. */
  synchronized List<GatewayRecord> takeDueProbes() {
    long now = monotonicMillis.getAsLong();
    return gateways.values().stream()
        .filter(gateway -> gateway.startProbeIfDue(now))
        .map(gateway -> gateway.record)
        .toList();
  }

  /** Returns whether this changed {@link #problems}. */
  synchronized boolean onProbeResult(GatewayRecord record, ProbeResult probe) {
    KnownGateway gateway = gateways.get(record.name());
    if (gateway == null || !gateway.record.equals(record)) {
      return false;
    }
    long now = monotonicMillis.getAsLong();
    Optional<String> before = gateway.problem();
    gateway.onProbeResult(probe, now);
    if (gateway.state() == State.READY) {
      boolean anotherHasNewClients =
          gateways.values().stream()
              .anyMatch(g -> g != gateway && g.clientReports.hasNewClients(now));
      gateway.clientReports.evaluate(anotherHasNewClients, now);
    }
    dropIfGone(gateway, now);
    return !gateway.problem().equals(before);
  }

  /**
   * Chooses a gateway, and counts each excluded one as this user's report that it is unreachable.
   */
  synchronized Optional<GatewayRecord> assign(String user, Set<String> excluded) {
    long now = monotonicMillis.getAsLong();
    for (String name : excluded) {
      KnownGateway reported = gateways.get(name);
      if (reported != null && reported.state() == State.READY) {
        reported.clientReports.report(user, now);
        reported.probeSoon();
      }
    }
    List<KnownGateway> candidates = candidates(excluded);
    if (candidates.isEmpty()) {
      return Optional.empty();
    }
    if (strategy == Strategy.HASH) {
      int partition = Partitions.of(user, partitions);
      PartitionPlacement current = placement();
      return Optional.of(
          Collections.max(candidates, comparingLong(g -> current.rank(partition, g.name())))
              .record);
    }
    KnownGateway leastLoaded = Collections.min(candidates, comparingInt(KnownGateway::load));
    // Requests with exclusions count once per user, or one user could make a gateway look full.
    leastLoaded.pendingAssignments.add(excluded.isEmpty() ? new Object() : user, now);
    return Optional.of(leastLoaded.record);
  }

  /** The problems to report, by gateway name. */
  synchronized Map<String, String> problems() {
    var problems = new HashMap<String, String>();
    gateways.forEach((name, gateway) -> gateway.problem().ifPresent(p -> problems.put(name, p)));
    return problems;
  }

  synchronized List<GatewayStatus> statuses() {
    return gateways.values().stream().map(KnownGateway::status).toList();
  }

  private List<KnownGateway> candidates(Set<String> excluded) {
    Predicate<KnownGateway> ready = gateway -> gateway.state() == State.READY;
    Predicate<KnownGateway> wanted = gateway -> !excluded.contains(gateway.name());
    Predicate<KnownGateway> registered = gateway -> gateway.registered;
    Predicate<KnownGateway> slow = registered.and(g -> g.state() == State.SLOW);
    for (Predicate<KnownGateway> fit :
        List.of(ready.and(wanted), slow.and(wanted), ready, registered)) {
      List<KnownGateway> found = gateways.values().stream().filter(fit).toList();
      if (!found.isEmpty()) {
        return found;
      }
    }
    return List.of();
  }

  /**
   * A slow gateway keeps its partitions, so that a pause does not move those of the other gateways.
   */
  private PartitionPlacement placement() {
    Set<String> serving =
        gateways.values().stream()
            .filter(g -> g.state() == State.READY || g.state() == State.SLOW)
            .map(KnownGateway::name)
            .collect(toSet());
    if (!placement.isFor(serving)) {
      placement = new PartitionPlacement(serving, partitions);
    }
    return placement;
  }

  private void dropIfGone(KnownGateway gateway, long now) {
    if (!gateway.registered && gateway.failed()) {
      gateways.remove(gateway.name());
      removedAt.put(gateway.name(), now);
    }
  }
}
