package io.belfry.push.registry;

import io.belfry.push.support.RetryLoop;
import java.time.Duration;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;

/**
 * Whether a registered gateway cannot read this release's cursors, as during a rolling upgrade.
 * While ZooKeeper is unreachable, the last answer is kept. Thread-safe.
 */
public final class GatewayVersions implements AutoCloseable {
  private final RetryLoop loop =
      new RetryLoop("gateway-versions", Duration.ofSeconds(5), this::read);
  private final GatewayDirectory directory;
  private volatile boolean anyOlder;

  private GatewayVersions(CuratorFramework curator) {
    directory = new GatewayDirectory(curator, loop::wake);
  }

  /** Blocks for the first answer, which a gateway needs before its first client. */
  public static GatewayVersions watch(CuratorFramework curator) throws Exception {
    var versions = new GatewayVersions(curator);
    versions.read();
    versions.loop.start();
    return versions;
  }

  public boolean anyOlder() {
    return anyOlder;
  }

  @Override
  public void close() {
    loop.close();
  }

  private void read() throws Exception {
    try {
      anyOlder =
          directory.readStored().stream()
              .anyMatch(gateway -> gateway.cursorVersion() < StoredGateway.CURSOR_VERSION);
    } catch (KeeperException.NoNodeException noneRegisteredYet) {
      // No gateway has registered yet. After a wipe all register again, so the answer is kept.
    }
  }
}
