package io.belfry.monitor.decide.engine;

import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.lease.Poll;
import io.belfry.monitor.state.lease.ReceiverNode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The processes that take heartbeats. The one named "own" is the leader's. */
final class SimulatedReceivers {
  static final class BelfryProcess {
    final Map<String, Instant> heard = new HashMap<>();
    ReceiverNode node;

    /** It keeps its node, but does not answer. */
    boolean frozen;
  }

  final Map<String, BelfryProcess> running = new TreeMap<>();
  final Set<String> pollsSeen = new HashSet<>();
  private final SimulatedLeader leader;
  private int starts;

  SimulatedReceivers(SimulatedLeader leader) {
    this.leader = leader;
  }

  /** A restart, if it runs already. */
  void start(String name) {
    var process = new BelfryProcess();
    process.node = new ReceiverNode("r" + starts++, name, null, List.of());
    running.put(name, process);
  }

  void beat(String receiver, MemberNode member) {
    running.get(receiver).heard.put(member.nodeKey(), leader.now);
  }

  long ownSilence(String key) {
    return running.containsKey("own") ? silence(running.get("own"), key) : ReceiverNode.NEVER;
  }

  private long silence(BelfryProcess process, String key) {
    Instant heard = process.heard.get(key);
    return heard == null ? ReceiverNode.NEVER : Duration.between(heard, leader.now).toMillis();
  }

  List<ReceiverNode> answer() {
    for (Poll poll : leader.stored(Poll.class)) {
      pollsSeen.add(poll.id());
      for (BelfryProcess process : running.values()) {
        if (!process.frozen && !poll.id().equals(process.node.poll())) {
          List<Long> silences = poll.leases().stream().map(key -> silence(process, key)).toList();
          process.node =
              new ReceiverNode(process.node.key(), process.node.name(), poll.id(), silences);
        }
      }
    }
    return running.values().stream().map(process -> process.node).toList();
  }
}
