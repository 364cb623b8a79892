package io.belfry.member;

import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.MemberRecord;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/**
 * One member's nodes in ZooKeeper. Every method can be repeated after a failure. Owned by the
 * {@link Registration}'s thread.
 *
 * <p>It uses the plain ZooKeeper client, so that an application's namespace, default ACL,
 * compression and retry policy do not apply: monitors must find and read these nodes.
 */
final class MemberNodes {
  private final String group;
  private final MemberId id;
  private final Watcher watcher;

  /** Nodes that may exist. A session that the client has given up can live on in the server. */
  private final Set<String> created = new HashSet<>();

  private long session;
  private @Nullable MemberRecord written;
  private boolean farewellWritten;

  /** Set by ZooKeeper's event thread when the node or the connection has changed. */
  private volatile boolean watchFired;

  MemberNodes(String group, MemberId id, Runnable onWatchEvent) {
    this.group = group;
    this.id = id;
    this.watcher =
        event -> {
          watchFired = true;
          onWatchEvent.run();
        };
  }

  /** Makes this session's node exist and hold the record. Sends nothing if nothing changed. */
  void publish(ZooKeeper zooKeeper, MemberRecord record)
      throws KeeperException, InterruptedException {
    if (!watchFired && session == zooKeeper.getSessionId() && record.equals(written)) {
      return;
    }
    MemberRecord previous = written;
    written = null;
    watchFired = false;
    if (zooKeeper.getSessionId() == 0) {
      // A handle has no session id until it is connected, and any request waits for that.
      zooKeeper.exists(MemberPaths.MEMBERS, false);
    }
    session = zooKeeper.getSessionId();
    String path = MemberPaths.member(group, id, session);
    boolean missing = zooKeeper.exists(path, watcher) == null;
    byte[] data =
        record.withSessionTimeout(Duration.ofMillis(zooKeeper.getSessionTimeout())).toBytes();
    if (missing) {
      created.add(path);
      create(zooKeeper, path, data, CreateMode.EPHEMERAL);
    } else if (!record.equals(previous)) {
      zooKeeper.setData(path, data, -1);
    }
    // Only now, so that the member is never without a node.
    deleteAllBut(zooKeeper, path);
    written = record;
  }

  /** Writes the farewell first, so that a monitor which sees the node go can already read why. */
  void writeFarewellAndDelete(ZooKeeper zooKeeper, PendingFarewell pending)
      throws KeeperException, InterruptedException {
    if (!farewellWritten) {
      pending.write(zooKeeper);
      farewellWritten = true;
    }
    deleteAllBut(zooKeeper, null);
  }

  /** Whether a monitor may have seen this member. */
  boolean mayHaveRegistered() {
    return !created.isEmpty();
  }

  private void deleteAllBut(ZooKeeper zooKeeper, @Nullable String kept)
      throws KeeperException, InterruptedException {
    for (String path : List.copyOf(created)) {
      if (!path.equals(kept)) {
        try {
          zooKeeper.delete(path, -1);
        } catch (KeeperException.NoNodeException expired) {
          // It went with its session.
        }
        created.remove(path);
      }
    }
  }

  /** Creates missing parents from below, so it needs no right on a folder that has the child. */
  static void create(ZooKeeper zooKeeper, String path, byte[] data, CreateMode mode)
      throws KeeperException, InterruptedException {
    try {
      zooKeeper.create(path, data, ZooDefs.Ids.OPEN_ACL_UNSAFE, mode);
    } catch (KeeperException.NodeExistsException done) {
      // Another member made the folder, or the reply to an earlier attempt was lost.
    } catch (KeeperException.NoNodeException noParent) {
      if (path.equals(MemberPaths.ROOT)) {
        throw noParent; // The chroot is missing.
      }
      String parent = ZKPaths.getPathAndNode(path).getPath();
      boolean isGroup = ZKPaths.split(parent).size() == 3;
      create(
          zooKeeper, parent, new byte[0], isGroup ? CreateMode.CONTAINER : CreateMode.PERSISTENT);
      create(zooKeeper, path, data, mode);
    }
  }
}
