package io.belfry.monitor.store;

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
 * A copy of the records of some types. A refresh reads only what changed. It is valid until the
 * connection is lost. One thread at a time may use it.
 */
public final class RecordCache implements AutoCloseable {
  private final ZooKeeperSession session;
  private final ChangedPaths changes;
  private final List<RecordType<?>> types;
  private final Map<String, Row> byPath = new HashMap<>();
  private boolean loaded;

  public RecordCache(ZooKeeperSession session, List<RecordType<?>> types, Runnable wake) {
    this.session = session;
    this.types = types;
    changes = new ChangedPaths(session, event -> true, wake);
  }

  public void refresh() throws KeeperException, InterruptedException {
    if (!loaded) {
      for (RecordType<?> type : types) {
        changes.watch(type.folder());
        read(type, session.childPaths(type.folder()));
      }
      loaded = true;
    }
    Map<String, List<String>> changed =
        changes.take().stream()
            .collect(Collectors.groupingBy(path -> ZKPaths.getPathAndNode(path).getPath()));
    for (RecordType<?> type : types) {
      read(type, changed.getOrDefault(type.folder(), List.of()));
    }
  }

  private void read(RecordType<?> type, List<String> paths)
      throws KeeperException, InterruptedException {
    session.read(
        paths,
        true,
        node -> byPath.compute(node.path(), (path, old) -> type.parse(node.data()).orElse(null)));
  }

  public <T extends Row> List<T> rows(Class<T> type) {
    return byPath.values().stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** The running monitors' names, the leader's first. */
  public List<String> monitors() {
    return byPath.entrySet().stream()
        .filter(entry -> entry.getValue() instanceof Candidate)
        .sorted(Map.Entry.comparingByKey(LeaderElection.BY_SEQUENCE))
        .map(entry -> ((Candidate) entry.getValue()).name())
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
