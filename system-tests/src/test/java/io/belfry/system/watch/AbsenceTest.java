package io.belfry.system.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Ensemble;
import io.belfry.testkit.Receiver;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Belfry's own absence kills no member over HTTP, and hides no death. */
@Order(4)
class AbsenceTest {
  private static final String TIMEOUT = "4s";

  @TempDir Path folder;
  private final Receiver hook = new Receiver();
  private final List<HttpWorker> workers = new ArrayList<>();
  private final List<String> dead = new ArrayList<>();

  @AfterEach
  void stop() {
    workers.forEach(HttpWorker::close);
    hook.close();
  }

  @Test
  void inACluster() throws Exception {
    try (var ensemble = new Ensemble();
        Belfry one = process("one").zookeeper(ensemble.hosts()).launch();
        Belfry two = process("two").zookeeper(ensemble.hosts()).launch()) {
      one.awaitReady();
      two.awaitReady();
      Belfry leader = one.status().path("leader").asString().equals("one") ? one : two;
      Belfry standby = leader.equals(one) ? two : one;
      join("at-either", leader, standby);
      join("at-leader", leader);
      join("at-standby", standby);

      HttpWorker victim = join("election", standby);
      victim.close();
      ensemble.stop(ensemble.leader());
      awaitDeath("election");

      victim = join("leader-killed", leader, standby);
      leader.process().kill();
      victim.close();
      leader.launch();
      awaitDeath("leader-killed");
      leader.awaitReady();

      victim = join("all-restarted", standby, leader);
      leader.process().terminate();
      standby.process().kill();
      victim.close();
      leader.start();
      standby.start();
      awaitDeath("all-restarted");

      assertOnlyTheDeadWerePaged(standby);
    }
  }

  @Test
  void inOneProcessWithItsOwnZooKeeper() {
    try (Belfry belfry = process("alone").start()) {
      join("alive", belfry);

      HttpWorker victim = join("restart", belfry);
      belfry.process().kill();
      victim.close();
      belfry.start();
      awaitDeath("restart");

      victim = join("pause", belfry);
      belfry.process().signal("STOP");
      victim.close();
      await().during(Duration.ofSeconds(5)).atMost(Child.PATIENCE).until(belfry.process()::alive);
      belfry.process().signal("CONT");
      awaitDeath("pause");

      assertOnlyTheDeadWerePaged(belfry);
    }
  }

  private Belfry process(String name) {
    return new Belfry(folder, name)
        .roles("monitor")
        .set("alerts.pace", "0")
        .set("channels.hook", hook.channel());
  }

  private HttpWorker join(String name, Belfry... servers) {
    var worker = new HttpWorker(name, TIMEOUT, servers);
    workers.add(worker);
    Fleet.awaitMember(servers[0], "up crawlers/" + name);
    return worker;
  }

  private void awaitDeath(String name) {
    dead.add(name);
    hook.awaitAlert("firing member-down crawlers/" + name);
  }

  /** One more death first, so that any false one has had its time to show. */
  private void assertOnlyTheDeadWerePaged(Belfry server) {
    join("last", server).close();
    awaitDeath("last");
    // A leader that is killed just after a send leaves the next one to repeat it.
    assertThat(hook.alerts())
        .filteredOn(alert -> alert.group().equals("crawlers"))
        .map(Receiver.Alert::member)
        .hasSameElementsAs(dead);
  }
}
