package io.belfry.bench.watch;

import io.belfry.member.format.MemberPaths;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Repository;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;

/**
 * One process with its embedded ZooKeeper and a 256 MB heap, while 10,000 members beat over HTTP.
 * The times to the webhook are taken under that load.
 */
final class OverHttp {
  private static final int MEMBERS = 10_000;
  private static final Duration EVERY = Duration.ofSeconds(10);

  /** The default timeout, so that every member's time comes up once. */
  private static final Duration MEASURED = Duration.ofSeconds(60);

  private static final int SAMPLES = 21;
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  /** No multiple of the monitor's tick, so that the deaths fall all over it. */
  private static final Duration BETWEEN_DEATHS = Duration.ofMillis(310);

  private OverHttp() {}

  static void measure(Path folder, Results figures) throws Exception {
    var jobs = IntStream.range(0, SAMPLES).mapToObj(i -> Map.of("name", "j" + i, "every", "1d"));
    try (var hook = new Receiver();
        Belfry belfry =
            ServerProcess.withSmallHeap(folder, "http")
                .set("jobs", jobs.toList())
                .set("channels.hook", hook.channel())
                .start();
        var fleet = new HttpFleet(belfry, "fleet", MEMBERS, EVERY)) {
      long began = System.nanoTime();
      belfry.process().awaitWhileAlive("every first heartbeat", () -> fleet.taken() >= MEMBERS);
      figures.add("http-all-joined-s", (double) (System.nanoTime() - began) / 1e9);
      // Joining writes to ZooKeeper, and may put the fleet behind its pace.
      belfry
          .process()
          .awaitWhileAlive("an even pace", () -> fleet.taken() >= 2 * MEMBERS && fleet.onTime());
      ServerProcess.awaitAlive(belfry, "fleet", MEMBERS);
      steadyState(belfry, fleet, figures);
      figures.addTimes("http-timeout-to-webhook", timeouts(belfry, hook));
      figures.addTimes("failed-ping-to-webhook", failedPings(belfry, hook));
      figures.add("http-heartbeats-refused", (double) fleet.refused());
      figures.add("http-false-alerts", hook.alerts().size() - 2.0 * SAMPLES);
      figures.add("http-live-heap-mb", ServerProcess.liveHeapMegabytes(belfry));
      figures.add("python-added-mb", pythonKib(belfry) / 1024.0);
    }
  }

  private static void steadyState(Belfry belfry, HttpFleet fleet, Results figures)
      throws Exception {
    try (CuratorFramework client = ZooKeeperServer.connect(belfry.zookeeper(), 30_000)) {
      long firstWrite = nextTransaction(client);
      Duration cpu = ServerProcess.cpu(belfry);
      long beats = fleet.taken();
      long began = System.nanoTime();
      Thread.sleep(MEASURED.toMillis());
      double nanos = (double) (System.nanoTime() - began);
      figures.add(
          "http-percent-of-a-core", 100 * ServerProcess.cpu(belfry).minus(cpu).toNanos() / nanos);
      figures.add("http-heartbeats-per-second", 1e9 * (double) (fleet.taken() - beats) / nanos);
      figures.add(
          "http-zookeeper-writes-per-minute", (double) (nextTransaction(client) - firstWrite - 1));
    }
  }

  /** ZooKeeper numbers its writes, so one of our own shows how many came before it. */
  private static long nextTransaction(CuratorFramework client) throws Exception {
    return client.setData().forPath(MemberPaths.FAREWELLS, new byte[0]).getMzxid();
  }

  /** Each time counts from just before the last heartbeat was sent. */
  private static List<Long> timeouts(Belfry belfry, Receiver hook) throws InterruptedException {
    List<Long> ends = new ArrayList<>();
    for (int i = 0; i < SAMPLES; i++) {
      Thread.sleep(BETWEEN_DEATHS.toMillis());
      String body =
          "{\"group\":\"dying\",\"member\":\"w%d\",\"timeout\":\"%ds\"}"
              .formatted(i, TIMEOUT.toSeconds());
      belfry.post("/v1/heartbeats", body);
      ends.add(System.nanoTime() + TIMEOUT.toNanos());
      belfry.post("/v1/heartbeats", body);
    }
    return IntStream.range(0, SAMPLES)
        .mapToObj(i -> hook.awaitAlert("firing member-down dying/w" + i).nanos() - ends.get(i))
        .toList();
  }

  private static List<Long> failedPings(Belfry belfry, Receiver hook) {
    List<Long> nanos = new ArrayList<>();
    for (int i = 0; i < SAMPLES; i++) {
      long began = System.nanoTime();
      belfry.post("/ping/-/j" + i + "/1", "disk full");
      nanos.add(hook.awaitAlert("firing job-failed jobs/j" + i).nanos() - began);
    }
    return nanos;
  }

  private static double pythonKib(Belfry belfry) {
    Path root = Repository.root();
    String script = root.resolve("bench/python/member_memory.py").toString();
    // Without -S, Python may have imported at its start what the package needs.
    var python = new ProcessBuilder("python3", "-S", script);
    python.environment().put("BELFRY_URL", belfry.url().toString());
    python.environment().put("BELFRY_MEMBER_KEY", Belfry.MEMBER_KEY);
    Child worker = Child.start(python);
    worker.exitStatus();
    return (double) ServerProcess.number(worker.output(), "(\\d+)\\s*\\z");
  }
}
