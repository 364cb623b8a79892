package io.belfry.bench.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Users 1 to N under numbered traffic. Messages have no id, so nothing could hide a repeat. */
public final class NumberedTraffic implements AutoCloseable {
  private static final int STACK_BYTES = 256 << 10;

  private final Belfry dispatcher;
  private final List<CheckingClient> clients;
  private final Queue<String> faults = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService traffic = Executors.newSingleThreadScheduledExecutor();
  private int published;

  /** Returns when all are connected. Messages are published through the dispatcher too. */
  public NumberedTraffic(Cluster cluster, Belfry dispatcher, int size) {
    this.dispatcher = dispatcher;
    clients =
        IntStream.rangeClosed(1, size)
            .parallel()
            .mapToObj(Integer::toString)
            .map(
                user ->
                    new CheckingClient(user, cluster.token(user), dispatcher.url(), faults::add))
            .toList();
    for (CheckingClient client : clients) {
      var thread = new Thread(null, client, "user " + client.user, STACK_BYTES);
      thread.setDaemon(true);
      thread.setUncaughtExceptionHandler((dead, e) -> faults.add(dead.getName() + ": " + e));
      thread.start();
    }
    try {
      awaitAll("to connect", client -> client.welcomes > 0);
    } catch (AssertionError e) {
      close();
      throw e;
    }
  }

  /** Publishes the next number to everybody, as one message each, and returns it. */
  public synchronized int publish() {
    int number = ++published;
    Reply reply =
        dispatcher.post(
            "/v1/messages",
            clients.stream()
                .map(client -> "{\"user\":" + client.user + ",\"data\":" + number + "}")
                .collect(joining(",", "[", "]")));
    if (reply.status() != 202) {
      faults.add("publishing " + number + " was answered with " + reply.body());
    }
    return number;
  }

  /** Goes on publishing in the background, until the traffic is closed. */
  public void keepPublishing(Duration pause) {
    Runnable round =
        () -> {
          try {
            publish();
          } catch (RuntimeException e) {
            faults.add("publishing failed: " + e);
          }
        };
    traffic.scheduleWithFixedDelay(round, 0, pause.toMillis(), MILLISECONDS);
  }

  /** Publishes one more number, and waits until everybody has it and all before it. */
  public void catchUp() {
    int number = publish();
    awaitAll("to catch up", client -> client.latest >= number);
  }

  /** How many each gateway welcomed last. */
  public Map<String, Long> spread() {
    return clients.stream().collect(groupingBy(client -> client.gateway, counting()));
  }

  /** How often clients have tried to connect. */
  public int attempts() {
    return clients.stream().mapToInt(client -> client.attempts).sum();
  }

  /** The welcomes of all so far. */
  public int welcomes() {
    return clients.stream().mapToInt(client -> client.welcomes).sum();
  }

  @Override
  public void close() {
    traffic.shutdown();
    clients.forEach(CheckingClient::stop);
  }

  private void awaitAll(String what, Predicate<CheckingClient> done) {
    dispatcher
        .process()
        .awaitWhileAlive("all " + what, () -> !faults.isEmpty() || clients.stream().allMatch(done));
    if (!faults.isEmpty()) {
      throw new AssertionError(faults.size() + " faults, the first: " + faults.peek());
    }
  }
}
