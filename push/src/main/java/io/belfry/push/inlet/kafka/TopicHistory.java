package io.belfry.push.inlet.kafka;

import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.PathNames;
import io.belfry.push.registry.EphemeralNodes;
import io.belfry.push.support.Failures;
import io.belfry.push.support.SetupException;
import io.belfry.push.support.StoredFormat;
import java.util.Map;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps in ZooKeeper which topic a group last had offsets for. Kafka deletes those offsets with the
 * topic, so without this a topic that was made again would look like a group's first start.
 */
final class TopicHistory {
  /**
   * One topic, from its creation to its deletion. The components are the stored field names.
   *
   * @param topicId empty while the inlet waits for a topic that it has never seen
   */
  record Identity(String clusterId, String topicId) {}

  private static final Logger LOG = LoggerFactory.getLogger(TopicHistory.class);
  private static final StoredFormat<Identity> FORMAT =
      new StoredFormat<>(Identity.class, 1, Map.of());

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
    byte[] node;
    try {
      node = readNode();
    } catch (Exception e) {
      throw new SetupException("it needs ZooKeeper to know where to start", e);
    }
    if (FORMAT.isLater(node)) {
      // Taken for a first start, it could skip the records of a topic that was made again.
      throw new SetupException("a later release stored where it starts; upgrade this process");
    }
    return FORMAT.read(node);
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
      byte[] node = readNode();
      if (!FORMAT.isLater(node)) {
        byte[] json = FORMAT.rewrite(node, latest);
        curator.create().orSetData().creatingParentsIfNeeded().forPath(path, json);
      }
      stored = true;
    } catch (Exception e) {
      LOG.debug("{} is not stored yet: {}", path, Failures.describe(e));
    }
  }

  private byte[] readNode() throws Exception {
    return EphemeralNodes.read(curator, path, new Stat()).orElse(new byte[0]);
  }
}
