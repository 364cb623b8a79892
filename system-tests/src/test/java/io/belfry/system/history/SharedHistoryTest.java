package io.belfry.system.history;

import static io.belfry.system.history.Histories.awaitStory;
import static io.belfry.system.history.Histories.entries;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.RedisServer;
import io.belfry.testkit.Reply;
import io.belfry.testkit.ZooKeeperServer;
import io.belfry.testkit.database.PostgresServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two monitors and a dispatcher on one PostgreSQL. */
class SharedHistoryTest {
  @TempDir Path folder;

  @Test
  void alertsGoOutWithoutTheDatabaseAndTheNextLeaderCatchesItUp() throws Exception {
    try (var zookeeper = new ZooKeeperServer();
        var postgres = new PostgresServer();
        var redis = new RedisServer(folder);
        var hook = new Receiver()) {
      String url = postgres.url(postgres.newDatabase());
      try (Belfry one = process("one", "monitor", zookeeper, url, hook).launch();
          Belfry two = process("two", "monitor", zookeeper, url, hook).launch();
          Belfry reader =
              process("reader", "dispatcher", zookeeper, url, hook)
                  .set("redis.url", redis.url())
                  .launch()) {
        List.of(one, two, reader).forEach(Belfry::awaitReady);
        boolean oneLeads = one.status().path("leader").asString().equals("one");
        Belfry leader = oneLeads ? one : two;
        Belfry standby = oneLeads ? two : one;
        farewell(standby, "before", false);
        awaitStory(reader, "g", "member-down before hook:firing");

        postgres.stop();
        farewell(standby, "leaver", true);
        standby.post("/ping/-/export", "12 rows");
        farewell(standby, "during", false);
        standby.post("/v1/forget", "{\"group\":\"g\",\"member\":\"before\"}");
        hook.awaitAlert("firing member-down g/during");
        hook.awaitAlert("resolved member-down g/before");
        Reply away = reader.get("/v1/history");
        assertThat(away.status()).isEqualTo(503);
        assertThat(away.body()).contains("database").doesNotContain("hush");

        leader.process().kill();
        farewell(standby, "after", false);
        hook.awaitAlert("firing member-down g/after");
        postgres.restart();

        awaitStory(
            reader,
            "g",
            "member-down before forgotten hook:firing hook:resolved",
            "left leaver",
            "job-run export",
            "member-down during hook:firing",
            "member-down after hook:firing");
        assertThat(entries(reader, "member=export").get(0).path("output").asString())
            .isEqualTo("12 rows");
        await()
            .atMost(Child.PATIENCE)
            .untilAsserted(
                () ->
                    assertThat(entries(standby, "group=g")).isEqualTo(entries(reader, "group=g")));
        assertThat(standby.get("/v1/history").json().has("note")).isFalse();
      }
    }
  }

  private static void farewell(Belfry server, String member, boolean clean) {
    String body = "{\"group\":\"g\",\"member\":\"%s\",\"clean\":%s}".formatted(member, clean);
    Reply reply = server.post("/v1/farewells", body);
    assertThat(reply.status()).as(reply.body()).isBetween(200, 299);
  }

  private Belfry process(
      String name, String roles, ZooKeeperServer zookeeper, String database, Receiver hook) {
    return new Belfry(folder, name)
        .roles(roles)
        .zookeeper(zookeeper.hosts())
        .set("database.url", database)
        .set("jobs", List.of(Map.of("name", "export", "group", "g", "every", "1d")))
        .set("alerts.pace", "0")
        .set("channels.hook", hook.channel());
  }
}
