package io.belfry.monitor.store;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.state.Candidate;
import io.belfry.monitor.state.Row;
import io.belfry.monitor.store.format.RecordType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;

/**
 * A copy of some shelves that costs only what changed to bring up to date. It lasts as long as the
 * connection does. One thread at a time may use it.
 */
public final class RecordCache implements AutoCloseable {
  private final ZooKeeperSession session;
  private final ChangedPaths changes;
  private final Map<RecordType<?>, Map<String, Row>> shelves = new HashMap<>();
  private boolean loaded;

  public RecordCache(ZooKeeperSession session, List<RecordType<?>> wanted, Runnable wake) {
    this.session = session;
    changes = new ChangedPaths(session, event -> true, wake);
    wanted.forEach(shelf -> shelves.put(shelf, new HashMap<>()));
  }

  public void refresh() throws KeeperException, InterruptedException {
    if (!loaded) {
      for (RecordType<?> shelf : shelves.keySet()) {
        changes.watch(shelf.folder());
        read(shelf, session.childPaths(shelf.folder()));
      }
      loaded = true;
    }
    Map<String, List<String>> changed =
        changes.take().stream()
            .collect(Collectors.groupingBy(path -> ZKPaths.getPathAndNode(path).getPath()));
    for (RecordType<?> shelf : shelves.keySet()) {
      read(shelf, changed.getOrDefault(shelf.folder(), List.of()));
    }
  }

  private void read(RecordType<?> shelf, List<String> paths)
      throws KeeperException, InterruptedException {
    Map<String, Row> rows = requireNonNull(shelves.get(shelf));
    session.read(
        paths,
        true,
        node ->
            rows.compute(
                ZKPaths.getNodeFromPath(node.path()),
                (name, old) -> shelf.parse(node.data()).orElse(null)));
  }

  public <T extends Row> List<T> rows(RecordType<T> shelf) {
    return requireNonNull(shelves.get(shelf)).values().stream().map(shelf.type()::cast).toList();
  }

  /** The running monitors' names, the leader's first. */
  public List<String> monitors() {
    Map<String, Row> candidates = requireNonNull(shelves.get(RecordType.CANDIDATES));
    return candidates.keySet().stream()
        .sorted(LeaderElection.SENIORITY)
        .map(node -> ((Candidate) requireNonNull(candidates.get(node))).name())
        .toList();
  }

  /** Whether it may have missed a change, so that a new one is needed. */
  public boolean broken() {
    return changes.broken();
  }

  @Override
  public void close() {
    changes.close();
  }
}
