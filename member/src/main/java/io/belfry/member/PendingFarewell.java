package io.belfry.member;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberPaths;
import java.time.Duration;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/**
 * A farewell that ZooKeeper may not have yet. Any process can write it for the member.
 *
 * @param endedNanos when the member ended, by {@link System#nanoTime}
 */
public record PendingFarewell(String group, MemberId id, Farewell farewell, long endedNanos) {
  /** How long to go on trying: an outage of five minutes, and time to connect after it. */
  public static final Duration RETRY_LIMIT = Duration.ofMinutes(6);

  /** The time since the member ended. */
  public Duration age() {
    return Duration.ofNanos(Math.max(0, System.nanoTime() - endedNanos));
  }

  /** Can be repeated after a failure. The member's node goes when its session expires. */
  public void write(ZooKeeper zooKeeper) throws KeeperException, InterruptedException {
    write(zooKeeper, farewell.toBytes());
  }

  /** The same for a farewell that was parsed from {@code stored}, whose unknown fields it keeps. */
  public void write(ZooKeeper zooKeeper, byte[] stored)
      throws KeeperException, InterruptedException {
    if (!zooKeeper.getState().isConnected()) {
      // Any request waits for the connection. That wait must be counted in the farewell's age.
      zooKeeper.exists(MemberPaths.FAREWELLS, false);
    }
    byte[] data = Farewell.withAge(stored, age());
    MemberNodes.create(zooKeeper, MemberPaths.farewell(group, id), data, CreateMode.PERSISTENT);
  }
}
