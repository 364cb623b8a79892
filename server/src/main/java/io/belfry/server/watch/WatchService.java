package io.belfry.server.watch;

import io.belfry.monitor.Heartbeat;
import io.belfry.monitor.Monitor;
import io.belfry.monitor.MonitorSettings;
import io.belfry.monitor.admin.AdminService;
import io.belfry.monitor.checkin.CheckInService;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.Incident;
import io.belfry.server.config.Role;
import io.belfry.server.host.LocalNode;
import io.belfry.server.role.Service;
import io.belfry.server.role.ServiceContext;
import io.belfry.server.support.UserException;
import io.belfry.server.watch.checkin.MemberRoutes;
import io.belfry.server.watch.checkin.PingRoutes;
import io.belfry.server.zookeeper.ZooKeeperConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Watch in one process: a monitor if it has that role, and the operators' and members' routes in
 * any case.
 */
public final class WatchService implements Service {
  private static final Logger LOG = LoggerFactory.getLogger(WatchService.class);

  private final AdminService admin;
  private final CheckInService checkIns;
  private final @Nullable Monitor monitor;
  private final boolean hasPushRole;
  private volatile boolean wasReady;

  private WatchService(
      AdminService admin, CheckInService checkIns, @Nullable Monitor monitor, boolean hasPushRole) {
    this.admin = admin;
    this.checkIns = checkIns;
    this.monitor = monitor;
    this.hasPushRole = hasPushRole;
  }

  public static WatchService start(
      WatchConfig config, ZooKeeperConfig zookeeper, ServiceContext context) {
    LocalNode node = context.node();
    WatchConfig.Alerts alerts = config.alerts();
    var admin = new AdminService(context.zookeeper(), alerts.language());
    new AdminRoutes(admin).mount(context.api());
    var checkIns =
        new CheckInService(
            context.zookeeper(), node.name(), alerts.tuning().membersPerGroup(), config.jobs());
    new MemberRoutes(checkIns, context.api().credentials()).mount(context.api());
    new PingRoutes(checkIns, context.api().credentials()).mount(context.api());
    if (!context.roles().contains(Role.MONITOR)) {
      new TestAlertRoute(admin, () -> config.openPolicy(node)).mount(context.api());
      return new WatchService(admin, checkIns, null, true);
    }
    Policy policy = config.openPolicy(node);
    RouteCheck.unroutedKinds(policy).ifPresent(LOG::warn);
    new TestAlertRoute(admin, () -> policy).mount(context.api());
    Optional<Heartbeat> heartbeat =
        alerts.heartbeatUrl().map(url -> new Heartbeat(url.value(), alerts.heartbeatEvery()));
    var settings =
        new MonitorSettings(
            node.name(),
            policy,
            zookeeper.embedded(),
            markerFile(node, zookeeper),
            heartbeat.orElse(null),
            checkIns::silenceMillis);
    Monitor monitor = Monitor.start(context.zookeeper(), settings, context.meters());
    return new WatchService(admin, checkIns, monitor, Role.anyPush(context.roles()));
  }

  /** Null if it cannot be made: with an external ZooKeeper, a monitor may have no writable disk. */
  private static @Nullable Path markerFile(LocalNode node, ZooKeeperConfig zookeeper) {
    try {
      String name = zookeeper.connect().map(HashedKeys::of).orElse("embedded");
      return node.dataDir().folder("monitor").resolve(name);
    } catch (UserException unusable) {
      LOG.warn("A wipe of ZooKeeper may go unnoticed over a restart. {}", unusable.getMessage());
      return null;
    }
  }

  @Override
  public void listening() {
    checkIns.start();
  }

  @Override
  public List<String> waitingFor() {
    // A load balancer must not take a working gateway out because ZooKeeper is unreachable.
    if (wasReady && hasPushRole) {
      return List.of();
    }
    Optional<String> trouble =
        Optional.ofNullable(monitor)
            .flatMap(Monitor::trouble)
            .map(reason -> "the monitor is not watching: " + reason);
    if (trouble.isEmpty() && !checkIns.ready()) {
      return List.of("heartbeats and pings wait for ZooKeeper");
    }
    if (trouble.isEmpty()) {
      wasReady = true;
    }
    return trouble.stream().toList();
  }

  @Override
  public void describe(ObjectNode status, @Nullable Language language) throws InterruptedException {
    List<Incident> outages = monitor == null ? List.of() : monitor.outages();
    ObjectNode fields =
        JsonMapper.shared()
            .valueToTree(
                language == null ? admin.status(outages) : admin.status(outages, language));
    status.setAll(fields);
  }

  @Override
  public void close() {
    checkIns.close();
    if (monitor != null) {
      monitor.close();
    }
    admin.close();
  }
}
