package io.belfry.bench.cluster;

import io.belfry.bench.speed.Measurement;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Repository;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * Measures, on Redis and on Kafka, what happens when a gateway is killed under 3,000 clients that
 * get two messages a second each, and how much of the log each gateway reads under {@code hash}.
 * With {@code --json} it prints one object. It runs the product through {@code ./belfry}.
 */
public final class FailoverBench {
  private static final int CLIENTS = 3000;
  private static final int HASH_ROUNDS = 10;
  private static final Duration PAUSE = Duration.ofMillis(500);

  /**
   * One kill.
   *
   * @param clients how many the gateway held
   * @param attempts to connect that followed; more than {@code clients} means that some failed
   * @param caughtUpSeconds until every client had a message that was published after the kill
   */
  record Kill(long clients, int attempts, double webhookSeconds, double caughtUpSeconds) {}

  /**
   * One log's figures.
   *
   * @param hashReadShares each gateway's records read, over the records published
   */
  record Result(
      double medianWebhookSeconds,
      double medianCaughtUpSeconds,
      List<Double> hashReadShares,
      List<Kill> kills) {}

  private final Cluster cluster;
  private final Belfry hub;
  private final List<Belfry> gateways;

  private FailoverBench(Cluster cluster) {
    this.cluster = cluster;
    hub = process("hub", "dispatcher,monitor");
    gateways = Stream.of("gw-1", "gw-2", "gw-3").map(name -> process(name, "gateway")).toList();
  }

  public static void main(String[] args) throws Exception {
    boolean json = List.of(args).equals(List.of("--json"));
    if (!json && args.length > 0) {
      System.err.println("Usage: FailoverBench [--json]");
      System.exit(2);
    }
    Path folder = Repository.newFolder("failover");
    Map<String, Result> results = new LinkedHashMap<>();
    for (Cluster.Log log : Cluster.Log.values()) {
      String name = log.name().toLowerCase(Locale.ROOT);
      System.err.println("Starting a cluster on " + name);
      try (var cluster = new Cluster(folder, log)) {
        results.put(name, new FailoverBench(cluster).run());
      }
    }
    System.out.println(json ? JsonMapper.shared().writeValueAsString(results) : table(results));
    System.exit(0);
  }

  private Belfry process(String name, String roles) {
    Path launcher = Repository.root().resolve("belfry");
    return cluster.process(name, roles).program(List.of(launcher.toString()));
  }

  private Result run() {
    Belfry hashing = process("hashing", "dispatcher").set("dispatcher.strategy", "hash");
    hub.start();
    Cluster.start(Stream.concat(gateways.stream(), Stream.of(hashing)).toList());
    // First, because a gateway goes on reading a partition for a while after its last client.
    List<Double> shares = hashReadShares(hashing);
    hashing.process().terminate();
    List<Kill> kills = new ArrayList<>();
    try (var traffic = new NumberedTraffic(cluster, hub, CLIENTS)) {
      traffic.keepPublishing(PAUSE);
      gateways.forEach(gateway -> kills.add(kill(gateway, traffic)));
    }
    return new Result(
        Measurement.median(kills, Kill::webhookSeconds),
        Measurement.median(kills, Kill::caughtUpSeconds),
        shares,
        kills);
  }

  private List<Double> hashReadShares(Belfry dispatcher) {
    Cluster.awaitAssignable(dispatcher, gateways);
    try (var traffic = new NumberedTraffic(cluster, dispatcher, CLIENTS)) {
      for (int round = 0; round < HASH_ROUNDS; round++) {
        traffic.catchUp();
      }
      return gateways.stream().map(g -> Cluster.recordsRead(g) / (CLIENTS * HASH_ROUNDS)).toList();
    }
  }

  /** The gateway is started again afterwards, so later kills send clients to a cold process. */
  private Kill kill(Belfry gateway, NumberedTraffic traffic) {
    traffic.catchUp();
    long clients = traffic.spread().getOrDefault(gateway.name(), 0L);
    int attempts = traffic.attempts();
    long killedAt = System.nanoTime();
    gateway.process().kill();
    traffic.catchUp();
    long caughtUpAt = System.nanoTime();
    long toldAt =
        cluster.onCall.awaitAlert("firing gateway-unreachable gateways/" + gateway.name()).nanos();
    var kill =
        new Kill(
            clients,
            traffic.attempts() - attempts,
            (toldAt - killedAt) / 1e9,
            (caughtUpAt - killedAt) / 1e9);
    System.err.println(kill);
    Cluster.awaitAssignable(hub, List.of(gateway.start()));
    return kill;
  }

  private static String table(Map<String, Result> results) {
    var table =
        new StringBuilder("log     kill to webhook   all caught up   read by each under hash");
    results.forEach(
        (log, result) ->
            table.append(
                String.format(
                    Locale.ROOT,
                    "%n%-7s %13.2f s %13.2f s   %s",
                    log,
                    result.medianWebhookSeconds(),
                    result.medianCaughtUpSeconds(),
                    result.hashReadShares().stream()
                        .map(share -> Math.round(100 * share) + "%")
                        .toList())));
    return table.toString();
  }
}
