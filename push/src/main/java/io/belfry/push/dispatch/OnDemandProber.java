package io.belfry.push.dispatch;

import io.belfry.push.registry.GatewayDirectory;
import io.belfry.push.registry.GatewayRecord;
import io.belfry.push.support.Failures;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets the gateways' statuses, for a process that has no {@link Dispatcher}. It probes only when
 * asked, or else every gateway would be probing every other.
 */
public final class OnDemandProber {
  private static final Logger LOG = LoggerFactory.getLogger(OnDemandProber.class);
  private static final Duration FRESH_FOR = Duration.ofMillis(500);

  private final GatewayDirectory directory;
  private volatile List<GatewayRecord> lastList = List.of();
  private CompletableFuture<List<GatewayStatus>> latest =
      CompletableFuture.completedFuture(List.of());
  private long staleAt = System.nanoTime();

  public OnDemandProber(CuratorFramework curator) {
    directory = new GatewayDirectory(curator, () -> {});
  }

  /** Does not block, and does not fail: without ZooKeeper it uses the last list that it read. */
  public synchronized CompletableFuture<List<GatewayStatus>> gateways() {
    long now = System.nanoTime();
    if (latest.isDone() && now - staleAt >= 0) {
      staleAt = now + FRESH_FOR.toNanos();
      latest = CompletableFuture.supplyAsync(this::probeAll, Prober.THREADS);
    }
    return latest;
  }

  private List<GatewayStatus> probeAll() {
    try {
      lastList = directory.read();
    } catch (Exception e) {
      LOG.debug("Going by the last list of gateways: {}", Failures.describe(e));
    }
    List<CompletableFuture<GatewayStatus>> probes =
        lastList.stream()
            .sorted(Comparator.comparing(GatewayRecord::name))
            .map(gateway -> Prober.start(gateway).thenApply(probe -> status(gateway, probe)))
            .toList();
    return probes.stream().map(CompletableFuture::join).toList();
  }

  private static GatewayStatus status(GatewayRecord record, ProbeResult probe) {
    var gateway = new KnownGateway(record, 0);
    gateway.onProbeResult(probe, 0);
    return gateway.status();
  }
}
