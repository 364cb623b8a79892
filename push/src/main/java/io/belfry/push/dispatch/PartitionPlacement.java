package io.belfry.push.dispatch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * Assigns partitions to gateways by rendezvous hashing with bounded loads: shares differ by one
 * partition at most, and a change of gateways moves few of the others' partitions. It depends on
 * the names alone, so all dispatchers agree.
 */
final class PartitionPlacement {
  private record Candidate(int partition, String gateway, long affinity) {}

  private final Set<String> gateways;
  private final Map<Integer, String> owners = new HashMap<>();

  PartitionPlacement(Set<String> gateways, int partitions) {
    this.gateways = gateways;
    int share = partitions / Math.max(1, gateways.size());
    int remainder = partitions - share * gateways.size();
    var loads = new HashMap<String, Integer>();
    for (Candidate candidate : byAffinity(gateways, partitions)) {
      int load = loads.getOrDefault(candidate.gateway(), 0);
      boolean hasRoom = load < share || (load == share && remainder > 0);
      if (hasRoom && owners.putIfAbsent(candidate.partition(), candidate.gateway()) == null) {
        loads.put(candidate.gateway(), load + 1);
        remainder -= load == share ? 1 : 0;
      }
    }
  }

  boolean isFor(Set<String> names) {
    return gateways.equals(names);
  }

  /**
   * Highest for the partition's owner. The other gateways rank by their hash with the partition.
   */
  long rank(int partition, String gateway) {
    return gateway.equals(owners.get(partition)) ? Long.MAX_VALUE : affinity(partition, gateway);
  }

  private static List<Candidate> byAffinity(Set<String> gateways, int partitions) {
    var candidates = new ArrayList<Candidate>();
    for (String gateway : gateways) {
      for (int partition = 0; partition < partitions; partition++) {
        candidates.add(new Candidate(partition, gateway, affinity(partition, gateway)));
      }
    }
    candidates.sort(
        Comparator.comparingLong(Candidate::affinity).reversed().thenComparing(Candidate::gateway));
    return candidates;
  }

  private static long affinity(int partition, String gateway) {
    return new SplittableRandom(((long) gateway.hashCode() << 32) | partition).nextLong();
  }
}
