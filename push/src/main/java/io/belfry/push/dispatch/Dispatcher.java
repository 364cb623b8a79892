package io.belfry.push.dispatch;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.belfry.member.Member;
import io.belfry.push.registry.GatewayDirectory;
import io.belfry.push.registry.GatewayRecord;
import io.belfry.push.support.Failures;
import io.belfry.push.support.RetryLoop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;

/**
 * Assigns clients to gateways. It updates a {@link GatewayPool} from the directory and from probes,
 * and reports the pool's problems as member problems of this process. Dispatchers share nothing but
 * the directory.
 */
public final class Dispatcher implements AutoCloseable {
  /** The roster's group for processes that have the gateway role. */
  public static final String GATEWAYS = "gateways";

  private static final String LATER_VERSION = "later-gateways";
  private static final Duration PROBE_TICK = Duration.ofMillis(50);
  private static final Duration READ_INTERVAL = Duration.ofSeconds(5);

  private final Member member;
  private final GatewayPool pool;
  private final GatewayDirectory directory;
  private final RetryLoop probing = new RetryLoop("gateway-probes", PROBE_TICK, this::startProbes);
  private final RetryLoop reading =
      new RetryLoop("gateway-directory", READ_INTERVAL, this::readAndReport);

  /** Owned by the reading loop. */
  private Set<String> reported = Set.of();

  private Dispatcher(CuratorFramework curator, Member member, Strategy strategy, int partitions) {
    this.member = member;
    pool = new GatewayPool(strategy, partitions, () -> NANOSECONDS.toMillis(System.nanoTime()));
    directory = new GatewayDirectory(curator, reading::wake);
  }

  /** Returns once it knows the gateways that are registered now. */
  public static Dispatcher start(
      CuratorFramework curator, Member member, Strategy strategy, int partitions) throws Exception {
    var dispatcher = new Dispatcher(curator, member, strategy, partitions);
    dispatcher.pool.setRegistered(dispatcher.directory.read());
    dispatcher.probing.start();
    dispatcher.reading.start();
    return dispatcher;
  }

  /**
   * Does not block. Empty if no gateway is registered.
   *
   * @param excluded gateways that the client could not connect to
   */
  public Optional<GatewayRecord> assign(String user, Set<String> excluded) {
    return pool.assign(user, excluded);
  }

  public List<GatewayStatus> gateways() {
    return pool.statuses();
  }

  @Override
  public void close() {
    probing.close();
    reading.close();
  }

  private void startProbes() {
    for (GatewayRecord gateway : pool.takeDueProbes()) {
      Prober.start(gateway)
          .thenAccept(
              probe -> {
                if (pool.onProbeResult(gateway, probe)) {
                  reading.wake();
                }
              })
          .exceptionally(
              failure -> {
                // Fatal, because this gateway would never be probed again.
                Failures.fatal(failure);
                return null;
              });
    }
  }

  /**
   * A gateway that stops cleanly leaves the directory before it closes its port. So a problem is
   * reported only if it began before a read that still lists the gateway.
   */
  private void readAndReport() throws Exception {
    Set<String> problemsBeforeRead = pool.problems().keySet();
    pool.setRegistered(directory.read());
    Map<String, String> problems = pool.problems();
    problems.keySet().retainAll(problemsBeforeRead);
    problems.forEach((name, summary) -> member.unreachable(key(name), GATEWAYS, name, summary));
    reported.stream()
        .filter(name -> !problems.containsKey(name))
        .forEach(name -> member.solved(key(name)));
    reported = problems.keySet();
    directory
        .laterVersionProblem()
        .ifPresentOrElse(
            summary -> member.problem(LATER_VERSION, summary), () -> member.solved(LATER_VERSION));
  }

  private static String key(String gateway) {
    return "gateway " + gateway;
  }
}
