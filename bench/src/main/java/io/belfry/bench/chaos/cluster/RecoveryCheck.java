package io.belfry.bench.chaos.cluster;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.belfry.bench.chaos.history.Component;
import io.belfry.bench.chaos.history.Event.Healthy;
import io.belfry.bench.chaos.history.Event.Recovering;
import io.belfry.bench.chaos.history.Event.Unhealthy;
import io.belfry.bench.chaos.history.Recorder;
import io.belfry.testkit.Belfry;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides whether all is well again, from what an operator can see. */
public record RecoveryCheck(ChaosCluster cluster, Traffic traffic, Recorder recorder) {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration PAUSE = Duration.ofMillis(500);

  /** Waits for health, and records whether it came. */
  public boolean awaitHealth() throws InterruptedException {
    Instant since = recorder.now();
    // A number is drawn after its time is taken, so those in flight just now are left out.
    long number = traffic.lastNumber() + Traffic.PUBLISHERS;
    while (true) {
      Thread.sleep(PAUSE.toMillis());
      List<String> symptoms = symptoms(number);
      Instant now = recorder.now();
      if (symptoms.isEmpty() || now.isAfter(since.plus(PATIENCE))) {
        recorder.add(symptoms.isEmpty() ? new Healthy(now, since) : new Unhealthy(now, symptoms));
        return symptoms.isEmpty();
      }
      recorder.add(new Recovering(now, symptoms));
    }
  }

  private List<String> symptoms(long number) {
    List<String> symptoms = new ArrayList<>();
    cluster.services.values().stream()
        .filter(service -> !service.ready())
        .forEach(service -> symptoms.add(service.endpoint().name() + " has not started"));
    if (!cluster.zookeepers.allServing()) {
      symptoms.add("a ZooKeeper server is not serving");
    }
    traffic.clients.stream()
        .filter(client -> !client.isPast(number))
        .forEach(client -> symptoms.add(client.name + " gets nothing from " + client.gateway));
    try {
      if (symptoms.isEmpty()) {
        examineServers(symptoms);
        visitAccusedGateways();
      }
      if (symptoms.isEmpty()) {
        examinePresence(symptoms);
      }
    } catch (UncheckedIOException e) {
      symptoms.add("a server does not answer: " + e);
    }
    return symptoms;
  }

  private void examineServers(List<String> symptoms) {
    examine(Component.GATEWAY, status -> true, symptoms);
    examine(Component.DISPATCHER, this::assignsEveryGateway, symptoms);
    examine(Component.MONITOR, this::watchesCalmly, symptoms);
  }

  /** Clients' reports stand until the gateway welcomes somebody, and the run adds no client. */
  private void visitAccusedGateways() {
    String alerts = cluster.servers(Component.MONITOR).get(0).status().path("alerts").toString();
    cluster.servers(Component.GATEWAY).stream()
        .filter(gateway -> alerts.contains(gateway.name() + " passes its probe"))
        .forEach(traffic::visit);
  }

  private void examine(Component kind, Predicate<JsonNode> well, List<String> symptoms) {
    for (Belfry server : cluster.servers(kind)) {
      var status = (ObjectNode) server.status();
      if (!status.path("ready").asBoolean(false) || !well.test(status)) {
        symptoms.add(status.without("history").toString());
      }
    }
  }

  private boolean assignsEveryGateway(JsonNode status) {
    return Collections.frequency(status.path("gateways").findValuesAsString("state"), "ready")
        == cluster.servers(Component.GATEWAY).size();
  }

  private boolean watchesCalmly(JsonNode status) {
    List<String> members = new ArrayList<>();
    for (JsonNode group : status.path("groups")) {
      for (JsonNode member : group.path("members")) {
        String name = group.path("name").asString() + "/" + member.path("name").asString();
        members.add(isUp(name, member) ? name : "");
      }
    }
    return members.stream().sorted().toList().equals(List.copyOf(cluster.members.keySet()))
        && status.path("zookeeper").asString().equals("connected")
        && status.path("monitors").size() == cluster.servers(Component.MONITOR).size()
        && status.path("alerts").isEmpty()
        && status.path("channels").valueStream().allMatch(one -> one.path("pending").asInt() == 0);
  }

  /** A killed member is listed as up until its session expires, so the time tells which life. */
  private boolean isUp(String name, JsonNode member) {
    Service service = cluster.members.get(name);
    return service != null
        && member.path("state").asString().equals("up")
        // A foreign worker is ready only once the old node has gone.
        && (name.startsWith(ForeignWorker.GROUP)
            || Instant.parse(member.path("since").asString()).isAfter(service.launched()));
  }

  private void examinePresence(List<String> symptoms) {
    Belfry dispatcher = cluster.servers(Component.DISPATCHER).get(0);
    traffic.clients.stream()
        .collect(groupingBy(client -> client.user, mapping(client -> client.gateway, toSet())))
        .forEach(
            (user, gateways) -> {
              JsonNode found = dispatcher.get("/v1/users/" + user).json();
              var listed = found.path("gateways").valueStream().map(JsonNode::asString);
              if (!listed.collect(toSet()).equals(gateways)) {
                symptoms.add(user + " is on " + gateways + ", but presence says " + found);
              }
            });
  }
}
