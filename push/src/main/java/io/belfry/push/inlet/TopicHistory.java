package io.belfry.push.inlet;

import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.PathNames;
import io.belfry.push.support.Failures;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Keeps in ZooKeeper which topic a group last had offsets for. Kafka deletes those offsets with the
 * topic, so without this a topic that was made again would look like a group's first start.
 */
final class TopicHistory {
  /**
   * One topic, from its creation to its deletion.
   *
   * @param topicId empty while the inlet waits for a topic that it has never seen
   */
  record Identity(int version, String clusterId, String topicId) {
    static Identity of(String clusterId, String topicId) {
      return new Identity(VERSION, clusterId, topicId);
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(TopicHistory.class);
  private static final int VERSION = 1;

  private final CuratorFramework curator;
  private final String path;
  private @Nullable Identity latest;
  private boolean stored;

  TopicHistory(CuratorFramework curator, String group, String topic) {
    this.curator = curator;
    path = MemberPaths.ROOT + "/inlets/" + PathNames.encode(topic + " " + group);
  }

  /** Needs ZooKeeper only until the first {@link #write}. */
  Optional<Identity> read() {
    if (latest != null) {
      return Optional.of(latest);
    }
    try {
      requireConnection();
      return Optional.of(
              JsonMapper.shared().readValue(curator.getData().forPath(path), Identity.class))
          .filter(found -> found.version() == VERSION);
    } catch (KeeperException.NoNodeException | JacksonException unknown) {
      return Optional.empty();
    } catch (Exception e) {
      throw new InletException("it needs ZooKeeper to know where to start", e);
    }
  }

  /** Does not fail: {@link #flush} stores it later if need be. */
  void write(Identity identity) {
    if (!identity.equals(latest)) {
      latest = identity;
      stored = false;
    }
    flush();
  }

  void flush() {
    if (latest == null || stored) {
      return;
    }
    try {
      requireConnection();
      byte[] json = JsonMapper.shared().writeValueAsBytes(latest);
      curator.create().orSetData().creatingParentsIfNeeded().forPath(path, json);
      stored = true;
    } catch (Exception e) {
      LOG.debug("{} is not stored yet: {}", path, Failures.describe(e));
    }
  }

  /** Spares the inlet Curator's wait for a connection. */
  private void requireConnection() throws KeeperException {
    if (!curator.getZookeeperClient().isConnected()) {
      throw new KeeperException.ConnectionLossException();
    }
  }
}
