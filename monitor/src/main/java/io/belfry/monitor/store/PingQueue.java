package io.belfry.monitor.store;

import static io.belfry.monitor.store.format.RecordType.PINGS;

import io.belfry.monitor.state.job.Ping;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pings that wait for the leader. Owned by the monitor's thread. */
public final class PingQueue implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PingQueue.class);

  private final ZooKeeperSession session;
  private final ChangedPaths changes;
  private boolean watching;

  public PingQueue(ZooKeeperSession session, Runnable wake) {
    this.session = session;
    changes = new ChangedPaths(session, event -> event.getType() == EventType.NodeCreated, wake);
  }

  /** Oldest first. The caller deletes them before it calls again. */
  public List<Ping> take() throws KeeperException, InterruptedException {
    if (!watching) {
      changes.watch(PINGS.folder());
      watching = true;
    } else if (changes.take().isEmpty()) {
      return List.of();
    }
    Map<Long, Ping> inOrder = new TreeMap<>();
    session.read(
        session.childPaths(PINGS.folder()),
        true,
        node -> {
          Ping ping = PINGS.parse(node.data()).orElse(null);
          if (ping != null && node.path().equals(PINGS.path(ping.key()))) {
            inOrder.put(node.stat().getCzxid(), ping);
          } else if (!node.missing()) {
            LOG.error("Removing the damaged record {}", node.path());
            session.deleteAsync(node.path());
          }
        });
    return List.copyOf(inOrder.values());
  }

  @Override
  public void close() {
    changes.close();
  }
}
