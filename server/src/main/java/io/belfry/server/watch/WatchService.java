package io.belfry.server.watch;

import io.belfry.monitor.Monitor;
import io.belfry.monitor.admin.AdminService;
import io.belfry.monitor.decide.Policy;
import io.belfry.server.http.ApiJson;
import io.belfry.server.role.Service;
import io.belfry.server.role.ServiceContext;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Watch in one process: a monitor if it has that role, and the operators' routes in any case. */
public final class WatchService implements Service {
  private final AdminService desk;
  private final @Nullable Monitor monitor;
  private final boolean alsoPushes;
  private volatile boolean wasReady;

  private WatchService(AdminService desk, @Nullable Monitor monitor, boolean alsoPushes) {
    this.desk = desk;
    this.monitor = monitor;
    this.alsoPushes = alsoPushes;
  }

  public static WatchService start(WatchConfig config, ServiceContext context) {
    var desk = new AdminService(context.zookeeper(), config.language());
    Policy policy = config.monitors() ? config.policy() : null;
    if (policy != null) {
      RouteCheck.unheardKinds(policy).ifPresent(LoggerFactory.getLogger(WatchService.class)::warn);
    }
    new AdminRoutes(desk).mount(context.api());
    new TestAlertRoute(desk, policy == null ? config::policy : () -> policy).mount(context.api());
    Monitor monitor =
        policy == null
            ? null
            : Monitor.start(context.zookeeper(), config.settings(policy), context.meters());
    return new WatchService(desk, monitor, config.alsoPushes());
  }

  @Override
  public List<String> waitingFor() {
    // A load balancer must not take a working gateway out because ZooKeeper is away.
    if (monitor == null || (wasReady && alsoPushes)) {
      return List.of();
    }
    Optional<String> trouble = monitor.trouble();
    if (trouble.isEmpty()) {
      wasReady = true;
    }
    return trouble.map(reason -> "the monitor is not watching: " + reason).stream().toList();
  }

  @Override
  public void describe(ObjectNode status) throws InterruptedException {
    ObjectNode fields =
        ApiJson.MAPPER.valueToTree(desk.status(monitor == null ? List.of() : monitor.outages()));
    status.setAll(fields);
  }

  @Override
  public void close() {
    if (monitor != null) {
      monitor.close();
    }
    desk.close();
  }
}
