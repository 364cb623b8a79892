package io.belfry.push.registry;

import io.belfry.member.format.MemberPaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the registered gateways. */
public final class GatewayDirectory {
  public static final String PATH = MemberPaths.ROOT + "/gateways";

  private static final Logger LOG = LoggerFactory.getLogger(GatewayDirectory.class);
  private static final String LATER_VERSION =
      "A gateway runs a later release, which this process cannot use. Upgrade this process.";

  private final CuratorFramework curator;
  private final Watcher watcher;
  private volatile boolean sawLaterVersion;

  /**
   * @param onChange called on ZooKeeper's thread when the last {@link #read} may be out of date
   */
  public GatewayDirectory(CuratorFramework curator, Runnable onChange) {
    this.curator = curator;
    this.watcher = event -> onChange.run();
  }

  /**
   * Blocks, and fails at once while ZooKeeper is unreachable. It includes every write made before
   * it.
   */
  public List<GatewayRecord> read() throws Exception {
    return readStored().stream().map(StoredGateway::toRecord).toList();
  }

  /** Present if the last read left out a gateway because its node is of a later version. */
  public Optional<String> laterVersionProblem() {
    return sawLaterVersion ? Optional.of(LATER_VERSION) : Optional.empty();
  }

  List<StoredGateway> readStored() throws Exception {
    EphemeralNodes.requireConnection(curator);
    // The server that this client talks to may lag behind its leader.
    curator.getZookeeperClient().getZooKeeper().sync(PATH);
    var gateways = new ArrayList<StoredGateway>();
    boolean later = false;
    for (String child : curator.getChildren().usingWatcher(watcher).forPath(PATH)) {
      try {
        byte[] data = curator.getData().usingWatcher(watcher).forPath(PATH + "/" + child);
        Optional<StoredGateway> gateway = StoredGateway.FORMAT.read(data);
        gateway.ifPresent(gateways::add);
        later |= gateway.isEmpty() && StoredGateway.FORMAT.isLater(data);
      } catch (KeeperException.NoNodeException leftMeanwhile) {
        // The watch on the children has fired.
      }
    }
    if (later && !sawLaterVersion) {
      LOG.warn(LATER_VERSION);
    }
    sawLaterVersion = later;
    return gateways;
  }
}
