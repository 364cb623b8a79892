package io.belfry.push.registry;

import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;

/** Blocking operations on ZooKeeper nodes. The nodes that it creates are ephemeral. */
public final class EphemeralNodes {
  private EphemeralNodes() {}

  /** Fails at once, where Curator would wait for a connection. */
  static void requireConnection(CuratorFramework curator) throws KeeperException {
    if (!curator.getZookeeperClient().isConnected()) {
      throw new KeeperException.ConnectionLossException();
    }
  }

  /** Fills {@code stat} too, if the node exists. */
  public static Optional<byte[]> read(CuratorFramework curator, String path, Stat stat)
      throws Exception {
    requireConnection(curator);
    try {
      return Optional.of(curator.getData().storingStatIn(stat).forPath(path));
    } catch (KeeperException.NoNodeException absent) {
      return Optional.empty();
    }
  }

  /** False for a node of this process's earlier session, which is about to be deleted. */
  static boolean owned(CuratorFramework curator, Stat stat) throws Exception {
    return stat.getEphemeralOwner() == curator.getZookeeperClient().getZooKeeper().getSessionId();
  }

  static void create(CuratorFramework curator, String path, byte[] data) throws Exception {
    curator.create().creatingParentsIfNeeded().withMode(CreateMode.EPHEMERAL).forPath(path, data);
  }

  /** In one step, so that no reader finds the node missing. */
  static void replace(CuratorFramework curator, String path, byte[] data) throws Exception {
    curator
        .transaction()
        .forOperations(
            curator.transactionOp().delete().forPath(path),
            curator.transactionOp().create().withMode(CreateMode.EPHEMERAL).forPath(path, data));
  }
}
