package io.belfry.system.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Reply;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Path;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Heartbeats and farewells, on one process with a generated member key. */
class HttpMembersTest {
  private static Receiver hook;
  private static Belfry belfry;

  @BeforeAll
  static void start(@TempDir Path folder) {
    hook = new Receiver();
    belfry =
        new Belfry(folder, "one")
            .roles("monitor")
            .set("member-key", null)
            .set("alerts.pace", "0")
            .set("channels.hook", hook.channel())
            .start();
  }

  @AfterAll
  static void stop() {
    belfry.close();
    hook.close();
  }

  /** The body has ' for ". */
  private static Reply post(String route, String body) {
    return belfry.call("POST", "/v1/" + route, belfry.memberKey(), body.replace('\'', '"'));
  }

  private static boolean accepted(String route, String body) {
    Reply reply = post(route, body);
    assertThat(reply.status()).as(reply.body()).isEqualTo(200);
    return reply.json().path("accepted").asBoolean();
  }

  @Test
  void aMemberStallsHasAProblemFallsSilentAndReturns() {
    String who = "{'group':'爬虫','member':'a/b@c','process':7,'host':'crawl-7'";
    accepted(
        "heartbeats",
        who
            + ",'stalledSince':'2026-03-01 16:00:00+08:00','problems':[{'key':'proxy','summary':'The pool is empty'}]}");
    hook.awaitAlert("firing member-stalled 爬虫/a/b@c");
    assertThat(hook.awaitAlert("firing member-problem 爬虫/a/b@c").json().toString())
        .contains("The pool is empty");

    accepted("heartbeats", who + ",'timeout':'2s'}");
    hook.awaitAlert("resolved member-problem 爬虫/a/b@c");
    assertThat(hook.awaitAlert("firing member-down 爬虫/a/b@c").json().toString())
        .contains("no heartbeat for 2 s", "crawl-7");

    await()
        .atMost(Child.PATIENCE)
        .until(
            () ->
                accepted("heartbeats", who + "}")
                    && hook.story().contains("resolved member-down 爬虫/a/b@c"));
  }

  @Test
  void aCleanLeavePagesNobodyAndACrashBringsItsOutputWithoutKeys() {
    accepted("heartbeats", "{'group':'g','member':'done','process':'p'}");
    accepted("farewells", "{'group':'g','member':'done','process':'p','clean':true}");
    assertThat(accepted("heartbeats", "{'group':'g','member':'done','process':'p'}")).isFalse();
    String output = "x".repeat(100_000) + "\\n+ curl /ping/" + belfry.memberKey() + "/a\\nKeyError";
    accepted(
        "farewells",
        "{'group':'g','member':'crash','clean':false,'exitStatus':'3','reason':'banned','output':'"
            + output
            + "'}");

    JsonNode alert = hook.awaitAlert("firing member-down g/crash").json();
    assertThat(alert.path("summary").asString()).contains("banned", "exit status 3");
    assertThat(alert.path("output").asString()).hasSize(4_096).endsWith("/ping/[key]/a\nKeyError");
    assertThat(hook.story()).noneMatch(line -> line.contains("g/done"));
    assertThat(belfry.process().output()).doesNotContain("KeyError", belfry.memberKey());
  }

  @Test
  void aZooKeeperClientWithoutTheCredentialCannotReadOutput() throws Exception {
    try (CuratorFramework stranger = ZooKeeperServer.connect(belfry.zookeeper(), 30_000);
        CuratorFramework owner = ZooKeeperServer.connect(belfry.zookeeper(), 30_000)) {
      // A candidate that is first in line and never acts, so that the farewell stays.
      owner
          .getZookeeperClient()
          .getZooKeeper()
          .addAuthInfo("digest", Belfry.ZOOKEEPER_AUTH.getBytes(UTF_8));
      String first = "/belfry/monitor/candidates/idle.0.0";
      owner.create().withMode(CreateMode.EPHEMERAL).forPath(first, new byte[0]);
      await()
          .atMost(Child.PATIENCE)
          .until(() -> belfry.get("/metrics").body().contains("belfry_monitor_leading 0"));

      accepted("farewells", "{'group':'private','member':'a','clean':false,'output':'card 4111'}");

      String folder = "/belfry/farewells/private";
      String farewell = folder + "/" + stranger.getChildren().forPath(folder).get(0);
      assertThat(new String(owner.getData().forPath(farewell), UTF_8)).contains("card 4111");
      assertThatThrownBy(() -> stranger.getData().forPath(farewell))
          .isInstanceOf(KeeperException.NoAuthException.class);
    }
    hook.awaitAlert("firing member-down private/a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          heartbeats | {'member':'a'}                                   | "group" is missing
          heartbeats | {'group':'bad','member':''}                      | "member" must be text
          heartbeats | {'group':'bad','member':'a','timeout':60}        | with its unit
          heartbeats | {'group':'bad','member':'a','timeout':'1999ms'}  | from "2s"
          heartbeats | {'group':'bad','member':'a','timout':'5s'}       | may hold only
          heartbeats | {'group':'bad','member':'a','pid':'x'}           | "pid" must be a whole number
          heartbeats | {'group':'bad','member':'a','stalledSince':1}    | must be a time
          heartbeats | {'group':'bad','member':'a','problems':['x']}    | list of objects
          heartbeats | {'group':'bad','member':'a','problems':[{}]}     | needs a "key"
          heartbeats | group=bad                                        | not valid JSON
          farewells  | {'group':'bad','member':'a'}                     | "clean" is missing
          farewells  | {'group':'bad','member':'a','clean':'false'}     | true or false
          """)
  void aWrongBodyGetsItsCause(String route, String body, String cause) {
    Reply reply = post(route, body);

    assertThat(reply.status()).isEqualTo(400);
    assertThat(reply.json().path("detail").asString()).contains(cause);
    assertThat(Fleet.members(belfry)).noneMatch(line -> line.contains(" bad/"));
  }

  @Test
  void theMemberKeyOpensNothingElse() {
    String body = "{\"group\":\"keys\",\"member\":\"a\",\"timeout\":\"1h\"}";

    assertThat(belfry.call("GET", "/v1/status", belfry.memberKey(), null).status()).isEqualTo(403);
    assertThat(belfry.call("POST", "/v1/heartbeats", "wrong", body).body())
        .contains("401", "member key");
    assertThat(belfry.post("/v1/heartbeats", body).status()).isEqualTo(200);
  }
}
