package io.belfry.bench.watch;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Mailbox;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.ZooKeeperServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;

/** From each kind of death to on-call, on one process with its embedded ZooKeeper. */
final class Latencies {
  private static final int VANISHINGS = 21;
  private static final int CRASHES = 9;
  private static final int KILLS = 7;

  /** Spreads the kills over the two seconds between a member's pings. */
  private static final Duration BETWEEN_KILLS = Duration.ofMillis(290);

  private Latencies() {}

  static void measure(Path folder, Results figures) throws Exception {
    try (var mailbox = new Mailbox();
        var hook = new Receiver();
        Belfry belfry =
            ServerProcess.unpaced(folder, "latencies")
                .arguments("--watch", "/ispider")
                .set("channels.mail", mailbox.channel())
                .set("channels.hook", hook.channel())
                .start()) {
      figures.addTimes("node-gone-to-mail", vanishings(belfry, mailbox));
      figures.addTimes("run-crash-to-webhook", crashes(belfry, hook));
      figures.addTimes("library-kill-to-webhook", kills(belfry, hook));
    }
  }

  /** The first sample is the server's first mail, and the mailbox is polled every 10 ms. */
  private static List<Long> vanishings(Belfry belfry, Mailbox mailbox) throws Exception {
    List<Long> nanos = new ArrayList<>();
    try (CuratorFramework client = ZooKeeperServer.connect(belfry.zookeeper(), 30_000)) {
      for (int i = 0; i < VANISHINGS; i++) {
        client.create().withMode(CreateMode.EPHEMERAL).forPath("/ispider/w" + i);
      }
      ServerProcess.awaitAlive(belfry, "ispider", VANISHINGS);
      for (int i = 0; i < VANISHINGS; i++) {
        long began = System.nanoTime();
        client.delete().forPath("/ispider/w" + i);
        mailbox.awaitMail("ispider/w" + i + " is down");
        nanos.add(System.nanoTime() - began);
      }
    }
    return nanos;
  }

  private static List<Long> crashes(Belfry belfry, Receiver hook) throws IOException {
    List<Long> nanos = new ArrayList<>();
    for (int i = 0; i < CRASHES; i++) {
      String group = "run" + i;
      List<String> command = new ArrayList<>(ServerProcess.launcher());
      command.addAll(
          List.of("run", "--group", group, "--name", "w", "--zookeeper", belfry.zookeeper()));
      command.addAll(List.of("--", "sh", "-c", "read line; exit 1"));
      try (Child run = Child.start(new ProcessBuilder(command))) {
        ServerProcess.awaitAlive(belfry, group, 1);
        long began = System.nanoTime();
        run.stdin().close();
        nanos.add(hook.awaitAlert("firing member-down " + group + "/w").nanos() - began);
      }
    }
    return nanos;
  }

  private static List<Long> kills(Belfry belfry, Receiver hook) throws InterruptedException {
    List<Child> workers = new ArrayList<>();
    for (int i = 0; i < KILLS; i++) {
      workers.add(Child.java(LibraryWorker.class, belfry.zookeeper(), "w" + i));
    }
    ServerProcess.awaitAlive(belfry, "library", KILLS);
    List<Long> killedAt = new ArrayList<>();
    for (Child worker : workers) {
      Thread.sleep(BETWEEN_KILLS.toMillis());
      killedAt.add(System.nanoTime());
      worker.kill();
    }
    return IntStream.range(0, KILLS)
        .mapToObj(
            i -> hook.awaitAlert("firing member-down library/w" + i).nanos() - killedAt.get(i))
        .toList();
  }
}
