package io.belfry.system.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberPaths;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Programs that end while ZooKeeper is away. */
@Order(4)
class OutageRunTest {
  @TempDir Path folder;

  @AfterEach
  void endSenders() {
    senders().forEach(ProcessHandle::destroyForcibly);
  }

  @ParameterizedTest(name = "embedded ZooKeeper: {0}")
  @ValueSource(booleans = {true, false})
  void theGoodJobPagesNobodyAndTheFailedOneIsReported(boolean embedded) throws Exception {
    try (var receiver = new Receiver();
        var outside = new ZooKeeperServer();
        var belfry = new Belfry(folder, "one").roles("monitor")) {
      if (!embedded) {
        belfry.zookeeper(outside.hosts());
      }
      belfry.set("channels.hook", receiver.channel()).set("alerts.pace", "0").start();
      var runs = new Runs(belfry.zookeeper(), folder);
      try (Child good = runs.start("jobs", "--name=good", "--session-timeout=10s", "cat")) {
        good.awaitWhileAlive("the member", () -> belfry.status().toString().contains("\"good\""));
        belfry.process().terminate();
        outside.stop();

        good.stdin().close();
        // The pipe ends only when no process has it open, and nothing has brought ZooKeeper back.
        ProcessBuilder piped = runs.command("jobs", "--name=bad", "sh", "-c", "exit 42");
        piped.command().addAll(0, List.of("sh", "-c", "\"$@\" 2>&1 7>&1 | cat", "sh"));
        try (Child bad = Child.start(piped)) {
          assertThat(List.of(good.exitStatus(), bad.exitStatus())).containsOnly(0);
        }
      }

      outside.restart();
      belfry.start();

      assertThat(receiver.awaitAlert("firing member-down jobs/bad").json().path("summary"))
          .asString()
          .contains("42");
      try (CuratorFramework client = ZooKeeperServer.connect(belfry.zookeeper(), 30_000)) {
        await()
            .atMost(Child.PATIENCE)
            .until(() -> children(client, MemberPaths.members("jobs")).isEmpty());
      }
      // Notices keep their order, so a page for the good job would come before this one.
      runs.start("jobs", "--name=last", "false").exitStatus();
      receiver.awaitAlert("firing member-down jobs/last");
      assertThat(receiver.story())
          .containsExactly("firing member-down jobs/bad", "firing member-down jobs/last");
      await().atMost(Child.PATIENCE).until(this::senders, List::isEmpty);
    }
  }

  @Test
  void jobsShareOneSenderAndTheNextRunTakesOverIfItIsKilled() throws Exception {
    try (var zooKeeper = new ZooKeeperServer()) {
      var runs = new Runs(zooKeeper.hosts(), folder);
      zooKeeper.stop();
      ProcessBuilder first = runs.command("jobs", "--name=a", "sh", "-c", "exit 3");
      Runs.throughLauncher(Runs.installLauncher(folder), first);
      assertThat(Child.start(first).exitStatus()).isEqualTo(3);
      assertThat(runs.start("jobs", folder + "/absent").exitStatus()).isEqualTo(127);
      assertThat(senders()).hasSize(1);
      assertThat(senders().get(0).info().arguments().orElseThrow())
          .as("the options that the launcher gives to the sender")
          .contains("-Xmx64m", "-Xlog:disable");

      // As the end of a container or a systemd unit does.
      endSenders();
      await().atMost(Child.PATIENCE).until(this::senders, List::isEmpty);
      zooKeeper.restart();

      try (Child next = runs.script("jobs", "a", Runs.WAIT);
          CuratorFramework client = zooKeeper.client()) {
        next.awaitWhileAlive("both farewells", () -> farewells(client).size() == 2);
        assertThat(farewells(client)).map(Farewell::exitStatus).containsExactlyInAnyOrder(3, 127);
        assertThat(farewells(client))
            .allSatisfy(late -> assertThat(late.age()).isGreaterThan(Duration.ofSeconds(1)));
        assertThat(senders()).isEmpty();
      }
    }
  }

  @Test
  void withLingerRunItselfWaitsForZooKeeper() throws Exception {
    try (var zooKeeper = new ZooKeeperServer()) {
      zooKeeper.stop();
      try (Child run = new Runs(zooKeeper.hosts(), folder).start("jobs", "--linger=5m", "false")) {
        run.awaitOutput("until ZooKeeper is back");
        assertThat(run.endsWithin(Duration.ofSeconds(1))).isFalse();

        zooKeeper.restart();

        assertThat(run.exitStatus()).isEqualTo(1);
        assertThat(senders()).isEmpty();
      }
      try (CuratorFramework client = zooKeeper.client()) {
        assertThat(farewells(client)).map(Farewell::exitStatus).containsExactly(1);
      }
    }
  }

  /** The processes that this test's runs have left behind, known by this test's own folder. */
  private List<ProcessHandle> senders() {
    String arguments = "FarewellSender " + folder + "/";
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").contains(arguments))
        .toList();
  }

  private static List<Farewell> farewells(CuratorFramework client) throws Exception {
    List<Farewell> farewells = new ArrayList<>();
    String group = MemberPaths.farewells("jobs");
    for (String name : children(client, group)) {
      farewells.add(Farewell.parse(client.getData().forPath(group + "/" + name)).orElseThrow());
    }
    return farewells;
  }

  private static List<String> children(CuratorFramework client, String path) throws Exception {
    return client.checkExists().forPath(path) == null
        ? List.of()
        : client.getChildren().forPath(path);
  }
}
