package io.belfry.system.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.member.Member;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Mailbox;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.ZooKeeperServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two monitors, each in its own process, on an outside ZooKeeper. */
class SeparateMonitorsTest {
  private static final String ODD_NAME = "<b>爬虫/7</b>";

  @TempDir Path folder;

  @Test
  void oneLeadsTheOtherTakesOverAndOperatorsMayUseEither() throws Exception {
    try (var zookeeper = new ZooKeeperServer();
        var mailbox = new Mailbox();
        var hook = new Receiver();
        CuratorFramework plain = zookeeper.client();
        Belfry one = monitor("one", zookeeper, mailbox, hook).launch();
        Belfry two = monitor("two", zookeeper, mailbox, hook).launch()) {
      one.awaitReady();
      two.awaitReady();
      boolean oneLeads = one.status().path("leader").asString().equals("one");
      Belfry leader = oneLeads ? one : two;
      Belfry standby = oneLeads ? two : one;
      leader.process().awaitOutput("Waiting for /ispider");
      assertThat(standby.status().at("/groups/0/state").asString()).isEqualTo("waiting");
      assertThat(plain.checkExists().forPath("/ispider")).as("nothing is created outside").isNull();

      try (Child worker =
          Child.java(PlainWorker.class, zookeeper.hosts(), "/ispider/192.168.43.166")) {
        Fleet.awaitMember(standby, "up crawlers/192.168.43.166");
        worker.kill();
        mailbox.awaitMail("crawlers/192.168.43.166 is down");
      }
      silencesAndForgetsThrough(standby, zookeeper, hook);
      awaitNothingPending(standby);
      saysThatItsHistoryIsPartial(leader);
      saysThatItsHistoryIsPartial(standby);
      leader.process().kill();
      plain.create().withMode(CreateMode.EPHEMERAL).forPath("/ispider/192.168.43.166");
      hook.awaitAlert("resolved member-down crawlers/192.168.43.166");
      assertThat(hook.story())
          .containsExactly(
              "firing member-down crawlers/192.168.43.166",
              "firing member-down jobs/" + ODD_NAME,
              "resolved member-down jobs/" + ODD_NAME,
              "resolved member-down crawlers/192.168.43.166");

      saysThatItsHistoryIsPartial(standby);
      saysSoWhenZooKeeperIsAway(standby, zookeeper, hook);
    }
  }

  private static void saysThatItsHistoryIsPartial(Belfry server) {
    assertThat(server.get("/v1/history").json().path("note").asString())
        .contains("only the times when this monitor led");
  }

  private static void silencesAndForgetsThrough(
      Belfry server, ZooKeeperServer zookeeper, Receiver hook) {
    String target = "jobs/" + ODD_NAME;
    Member member = Member.builder("jobs").name(ODD_NAME).zookeeper(zookeeper.hosts()).join();
    Fleet.awaitMember(server, "up " + target);
    assertThat(output(server.cli("silence", target, "--for", "30m")))
        .contains(target + " is silenced until");
    member.exit(3);
    Fleet.awaitMember(server, "down " + target);
    assertThat(output(server.cli("silence", "--list"))).contains(target);
    assertThat(hook.story()).noneMatch(line -> line.contains("jobs"));

    output(server.cli("silence", target, "--end"));
    hook.awaitAlert("firing member-down " + target);
    assertThat(output(server.cli("forget", target))).contains("Forgot " + target);
    hook.awaitAlert("resolved member-down " + target);
    assertThat(server.status().at("/history/0/resolution").asString()).isEqualTo("forgotten");

    assertThat(server.post("/v1/forget", "{\"group\":\"jobs\",\"member\":7}").status())
        .isEqualTo(404);
    for (String body :
        List.of(
            "{\"group\":\"jobs\",\"membr\":\"a\",\"for\":\"1m\"}",
            "{\"group\":\"jobs\",\"member\":\"\",\"for\":\"1m\"}",
            "{\"group\":\"jobs\",\"for\":30}",
            "{\"for\":\"1m\"}")) {
      assertThat(server.post("/v1/silences", body).status()).as(body).isEqualTo(400);
    }
    assertThat(server.status().path("silences")).isEmpty();
  }

  private static void saysSoWhenZooKeeperIsAway(
      Belfry server, ZooKeeperServer zookeeper, Receiver hook) throws IOException {
    Fleet.awaitMember(server, "up crawlers/192.168.43.166");
    zookeeper.stop();
    hook.awaitAlert("firing zookeeper-unreachable /" + server.name());
    assertThat(server.status().path("zookeeper").asString()).isEqualTo("unreachable");
    assertThat(Fleet.members(server)).contains("up crawlers/192.168.43.166");
    assertThat(server.get("/readyz").status()).isEqualTo(503);
    await()
        .atMost(Child.PATIENCE)
        .until(() -> server.get("/v1/history").body().contains("zookeeper-unreachable"));
    assertThat(server.post("/v1/silences", "{\"group\":\"jobs\",\"for\":\"1m\"}").status())
        .isEqualTo(503);
  }

  private static void awaitNothingPending(Belfry server) {
    await()
        .atMost(Child.PATIENCE)
        .until(
            () ->
                server
                    .status()
                    .path("channels")
                    .valueStream()
                    .allMatch(c -> c.path("pending").asInt() == 0));
  }

  private static String output(Child command) {
    assertThat(command.exitStatus()).as(command.output()).isZero();
    return command.stdout();
  }

  private Belfry monitor(String name, ZooKeeperServer zookeeper, Mailbox mailbox, Receiver hook) {
    return new Belfry(folder, name)
        .roles("monitor")
        .zookeeper(zookeeper.hosts())
        .set("watch", List.of(Map.of("group", "crawlers", "path", "/ispider")))
        .set("alerts.pace", "0")
        .set("alerts.zookeeper-after", "5s")
        .set("channels.mail", mailbox.channel())
        .set("channels.hook", hook.channel());
  }
}
