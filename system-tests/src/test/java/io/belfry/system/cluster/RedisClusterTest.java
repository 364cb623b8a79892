package io.belfry.system.cluster;

import io.belfry.bench.cluster.Cluster;
import io.belfry.testkit.Child;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;

@Order(3)
class RedisClusterTest extends ClusterStory {
  @Override
  Cluster.Log log() {
    return Cluster.Log.REDIS;
  }

  @Override
  Map<String, String> inlet() {
    return Map.of("type", "redis-list", "key", "belfry:inbox");
  }

  @Override
  void produce(List<String> entries) {
    entries.forEach(entry -> cluster.redis.command("LPUSH", "belfry:inbox", entry));
  }

  @Override
  Child store() {
    return cluster.redis.process();
  }
}
