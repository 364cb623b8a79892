package io.belfry.bench.speed;

import io.belfry.bench.speed.load.LoadGenerator;
import io.belfry.bench.speed.servers.BelfryProtocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * One gateway's clients, in a process of their own because each takes a descriptor. Every byte on
 * its standard input starts one round of traffic; it reports each step on standard output.
 */
public final class ClientProcess {
  static final int MESSAGES_PER_ROUND = 200 * Workloads.BATCH;

  private ClientProcess() {}

  /** Takes the gateway's port, its HTTP port, and a file that lists the users. */
  public static void main(String[] args) throws IOException {
    var protocol =
        new BelfryProtocol(Integer.parseInt(args[0]), Integer.parseInt(args[1]), Map.of());
    List<String> users = Files.readAllLines(Path.of(args[2]));
    try (var generator = new LoadGenerator(protocol, users, false)) {
      generator.connect(users.size(), PeerBench.HANDSHAKES_AT_ONCE);
      generator.openPublishers(1);
      for (int round = 0; ; round++) {
        System.out.println("step " + round + " done");
        while (System.in.available() == 0) {
          generator.idle(Duration.ofMillis(20));
        }
        System.in.read();
        for (int sent = 0; sent < MESSAGES_PER_ROUND; sent += Workloads.BATCH) {
          generator.unicast(generator.publishers.get(0), Workloads.BATCH, 0);
          generator.settle();
        }
        generator.verify();
      }
    }
  }
}
