package io.belfry.monitor.store;

import io.belfry.monitor.state.Candidate;
import io.belfry.monitor.store.format.RecordType;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.jspecify.annotations.Nullable;

/**
 * The monitor whose ephemeral node is oldest leads. Each call decides from a new listing, so a
 * wiped folder or a lost event cannot leave two leaders, as it can with a latch that trusts its
 * last event. The node is also the fence: every write of the leader's checks that it still exists.
 * Owned by the monitor's thread.
 */
public final class LeaderElection {
  private static final String SEPARATOR = ".";
  private static final String FOLDER = RecordType.CANDIDATES.folder();

  static final Comparator<String> BY_SEQUENCE =
      Comparator.comparing(node -> node.substring(node.lastIndexOf(SEPARATOR) + 1));

  /**
   * This monitor's node, and whether it leads.
   *
   * @param survived whether ZooKeeper still had the node that this monitor had before
   */
  public record Candidacy(String path, boolean leads, boolean survived) {}

  private final Candidate candidate;
  private @Nullable String node;

  public LeaderElection(String name) {
    candidate = new Candidate(name, Candidate.REVISION);
  }

  public Candidacy join(ZooKeeperSession session) throws KeeperException, InterruptedException {
    String ours = candidate.key() + SEPARATOR;
    String current = ours + Long.toHexString(session.zooKeeper().getSessionId()) + SEPARATOR;
    List<String> nodes = session.children(FOLDER);
    boolean survived = node != null && nodes.contains(node);
    if (nodes.stream().noneMatch(name -> name.startsWith(current))) {
      // A node of this monitor's former session or process would make all wait for its expiry.
      for (String name : nodes) {
        if (node == null ? name.startsWith(ours) : name.equals(node)) {
          session.deleteAsync(FOLDER + "/" + name);
        }
      }
      session.ensurePath(FOLDER);
      byte[] data = RecordType.CANDIDATES.write(candidate, null);
      Op create = session.createOp(FOLDER + "/" + current, data, CreateMode.EPHEMERAL_SEQUENTIAL);
      session.zooKeeper().multi(List.of(create));
      nodes = session.children(FOLDER);
    }
    node =
        nodes.stream()
            .filter(name -> name.startsWith(current))
            .min(BY_SEQUENCE)
            .orElseThrow(KeeperException.NoNodeException::new);
    return new Candidacy(
        FOLDER + "/" + node, node.equals(Collections.min(nodes, BY_SEQUENCE)), survived);
  }

  /** Lets another monitor lead at once. */
  public void resign(ZooKeeperSession session) {
    if (node != null) {
      session.deleteAsync(FOLDER + "/" + node);
    }
  }
}
