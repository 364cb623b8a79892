package io.belfry.monitor.store;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.Watcher.Event.KeeperState;

/**
 * The paths that changed under some roots, from persistent watches. ZooKeeper does not replay what
 * happened while a client was disconnected, so this object is unusable after one lost connection.
 * ZooKeeper's event thread adds paths, and one other thread takes them.
 */
public final class ChangedPaths implements AutoCloseable {
  /** With more than this it fails, as on a lost connection, so everything is read again. */
  private static final int MAX_PATHS = 100_000;

  private final ZooKeeperSession session;
  private final Predicate<WatchedEvent> wanted;
  private final Runnable wake;
  private final Watcher watcher = this::onEvent;
  private final List<String> roots = new ArrayList<>();
  private Set<String> paths = new LinkedHashSet<>();
  private boolean broken;

  public ChangedPaths(ZooKeeperSession session, Predicate<WatchedEvent> wanted, Runnable wake) {
    this.session = session;
    this.wanted = wanted;
    this.wake = wake;
  }

  /** The root need not exist. */
  public void watch(String root) throws KeeperException, InterruptedException {
    roots.add(root);
    session.zooKeeper().addWatch(root, watcher, AddWatchMode.PERSISTENT_RECURSIVE);
  }

  private synchronized void onEvent(WatchedEvent event) {
    if (event.getType() == EventType.None) {
      broken |= event.getState() != KeeperState.SyncConnected;
    } else if (broken || !wanted.test(event)) {
      return;
    } else {
      paths.add(event.getPath());
      if (paths.size() > MAX_PATHS) {
        broken = true;
        paths = new LinkedHashSet<>();
      }
    }
    wake.run();
  }

  /** Returns the paths that changed since the last call; fails if any may have been missed. */
  public synchronized Set<String> take() throws KeeperException {
    if (broken) {
      throw new KeeperException.ConnectionLossException();
    }
    Set<String> taken = paths;
    paths = new LinkedHashSet<>();
    return taken;
  }

  /** Keeps a path for the next {@link #take}. */
  public synchronized void putBack(String path) {
    paths.add(path);
    wake.run();
  }

  public synchronized boolean quiet() {
    return paths.isEmpty();
  }

  public synchronized boolean broken() {
    return broken;
  }

  @Override
  public void close() {
    synchronized (this) {
      broken = true;
    }
    for (String root : roots) {
      session
          .zooKeeper()
          .removeWatches(root, watcher, Watcher.WatcherType.Any, true, (rc, p, c) -> {}, null);
    }
  }
}
