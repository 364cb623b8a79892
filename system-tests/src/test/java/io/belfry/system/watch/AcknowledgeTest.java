package io.belfry.system.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Browser.NewContextOptions;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.store.format.RecordType;
import io.belfry.system.Browser;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Mailbox;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Reply;
import io.belfry.testkit.ZooKeeperServer;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.curator.framework.CuratorFramework;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * On-call's night on two monitors. So that nothing depends on how fast the browser is, the first
 * one's SMS waits an hour, and that of the one which takes over a second.
 */
class AcknowledgeTest {
  private static final String NAME = "<b>小王</b>";

  @TempDir Path folder;
  @AutoClose private final ZooKeeperServer zookeeper;
  @AutoClose private final Mailbox mailbox = new Mailbox();
  @AutoClose private final Receiver hook = new Receiver();
  @AutoClose private final StandIn chat = new StandIn(Provider.DINGTALK);
  @AutoClose private final StandIn sms = new StandIn(Provider.TWILIO);

  AcknowledgeTest() throws Exception {
    zookeeper = new ZooKeeperServer();
  }

  @Test
  void aDeathThatIsAcknowledgedFromItsMailBringsNoSmsAlsoUnderTheNextLeader() throws Exception {
    try (Belfry one = monitor("one", "1h").start();
        Belfry two = monitor("two", "1s").launch();
        CuratorFramework owner =
            ZooKeeperServer.connect(zookeeper.hosts(), 30_000, Belfry.ZOOKEEPER_AUTH);
        Browser browser = Browser.start()) {
      two.awaitReady();
      URI link = die(one, "alpha");
      URI otherLink = die(one, "beta");
      eventually(
          () ->
              assertThat(chat.texts())
                  .anyMatch(
                      text -> text.contains("crawlers/alpha is down") && text.contains("/ack/")));

      assertThat(two.call("POST", expired(link, owner), null, "action=acknowledge").status())
          .isEqualTo(410);
      fetchingChangesNothing(two, link);
      pressTheButton(browser, link);
      assertThat(alert(two, "alpha").at("/ack/by").asString()).isEqualTo(NAME);
      assertThat(alert(two, "beta").has("ack")).isFalse();
      assertThat(mailbox.awaitMail("Acknowledged by " + NAME).text())
          .contains("alpha", "Note: 磁盘 & more");
      assertThat(output(two.cli("ack", "crawlers/beta", "--for", "2h")))
          .contains("Acknowledged crawlers/beta until");
      mailbox.awaitMail("Acknowledged by " + System.getProperty("user.name") + ": crawlers/beta");
      eventually(
          () ->
              assertThat(channels(two))
                  .containsExactly(
                      "chat ok 0", "hook ok 0", "mail ok 0", "off-duty quiet 2", "sms ok 0"));

      one.process().kill();
      die(two, "gamma");
      eventually(() -> assertThat(sms.texts()).anyMatch(text -> text.contains("gamma")));
      assertThat(sms.texts()).noneMatch(text -> text.contains("alpha") || text.contains("beta"));

      heartbeat(two, "alpha");
      mailbox.awaitMail("crawlers/alpha is back");
      assertThat(two.call("GET", link.getPath(), null, null).body())
          .contains("Nothing in this notice is open");
      assertThat(two.post("/v1/acks/end", "{\"group\":\"crawlers\"}").json().path("ended").asInt())
          .isEqualTo(1);
      eventually(() -> assertThat(sms.texts()).anyMatch(text -> text.contains("beta")));

      assertThat(sms.texts()).noneMatch(text -> text.contains("alpha") || text.contains("/ack/"));
      assertThat(chat.texts()).filteredOn(text -> text.contains("小王")).hasSize(1);
      hook.awaitAlert("resolved member-down crawlers/alpha");
      eventually(() -> assertThat(hook.story()).hasSize(4));
      assertThat(
              one.process().output()
                  + two.process().output()
                  + two.status()
                  + two.get("/v1/history").body())
          .doesNotContain(token(link), token(otherLink));
      refusesMistakes(two);
      silencesWidely(two);
      acknowledgesItsOwnAlerts(two, owner);
      eventually(
          () ->
              assertThat(
                      two.get("/v1/history?member=alpha&group=crawlers")
                          .json()
                          .at("/entries/0/ack/by")
                          .asString(""))
                  .isEqualTo(NAME));
    }
  }

  /** The path of the same link, had it been sent more than a day ago. */
  private static String expired(URI link, CuratorFramework owner) throws Exception {
    byte[] channel = owner.getData().forPath(RecordType.CHANNELS.path(HashedKeys.of("mail")));
    String key = RecordType.CHANNELS.parse(channel).orElseThrow().linkKey();
    String claims =
        "%s%010x".formatted(token(link).substring(0, 22), Instant.now().getEpochSecond() - 1);
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"));
    return "/ack/" + claims + HexFormat.of().formatHex(mac.doFinal(claims.getBytes(UTF_8)), 0, 16);
  }

  private void acknowledgesItsOwnAlerts(Belfry server, CuratorFramework owner) throws Exception {
    var loss = new LeaderRequest("loss", LeaderRequest.Action.REPORT_LOSS, List.of("two"));
    owner
        .create()
        .forPath(RecordType.REQUESTS.path(loss.key()), RecordType.REQUESTS.write(loss, null));
    assertThat(mailbox.awaitMail("stored state wiped").text()).contains("/ack/");
    assertThat(
            server
                .post("/v1/acks", "{\"self\":true,\"by\":\"carol\"}")
                .json()
                .path("acknowledged")
                .asInt())
        .isEqualTo(1);
    mailbox.awaitMail("Acknowledged by carol: Monitor two");
  }

  private static void fetchingChangesNothing(Belfry server, URI link) {
    for (String method : List.of("GET", "HEAD", "POST")) {
      Reply reply = server.call(method, link.getPath() + "?action=acknowledge", null, null);
      assertThat(reply.status()).as(method).isEqualTo(200);
      assertThat(reply.header("Referrer-Policy")).isEqualTo("no-referrer");
    }
    String altered = link.getPath().substring(0, link.getPath().length() - 8) + "00000000";
    assertThat(server.call("POST", altered, null, "action=acknowledge").status()).isEqualTo(404);
    assertThat(server.call("GET", "/v1/status", token(link), null).status()).isEqualTo(401);
    assertThat(server.status().path("alerts")).hasSize(2).noneMatch(alert -> alert.has("ack"));
  }

  private static void pressTheButton(Browser browser, URI link) {
    Page page =
        browser.newPage(
            new NewContextOptions()
                .setViewportSize(360, 640)
                .setLocale("zh-CN")
                .setJavaScriptEnabled(false));
    page.navigate(link.toString());
    assertThat(page.innerText("main")).contains("crawlers/alpha 已宕机").doesNotContain("beta");
    Browser.screenshot(page, "ack-form");
    page.fill("[name=by]", NAME);
    page.fill("[name=note]", "磁盘 & more");
    page.click("button");
    PlaywrightAssertions.assertThat(page.locator("h1")).hasText(Pattern.compile("已认领|已保存"));
    eventually(
        () -> {
          page.navigate(link.toString());
          assertThat(page.innerText("main")).contains("已由 " + NAME + " 认领：磁盘 & more");
        });
  }

  private static void refusesMistakes(Belfry server) {
    assertThat(server.post("/v1/acks", "{\"group\":\"crawlers\",\"member\":\"alpha\"}").status())
        .isEqualTo(404);
    assertThat(server.post("/v1/acks", "{\"self\":true}").status()).isEqualTo(404);
    for (String rest :
        List.of(
            "\"membr\":\"beta\"",
            "\"for\":30",
            "\"for\":\"0\"",
            "\"for\":\"400d\"",
            "\"self\":true")) {
      assertThat(server.post("/v1/acks", "{\"group\":\"crawlers\"," + rest + "}").status())
          .as(rest)
          .isEqualTo(400);
    }
    String byId = "{\"id\":" + alert(server, "gamma").path("id") + "}";
    assertThat(server.post("/v1/acks", byId).json().path("acknowledged").asInt()).isEqualTo(1);
  }

  private static void silencesWidely(Belfry server) {
    JsonNode planned =
        server
            .post(
                "/v1/silences",
                "{\"group\":\"crawl*\",\"from\":\"2999-01-01 02:00\",\"for\":\"1h\"}")
            .json();
    assertThat(planned.path("from").asString()).isEqualTo("2998-12-31T18:00:00Z");
    assertThat(alert(server, "beta").path("silenced").asBoolean()).isFalse();

    assertThat(
            output(
                server.cli(
                    "silence",
                    "--host",
                    "HOST-OF-beta",
                    "--for",
                    "1h",
                    "--by",
                    "bob",
                    "--note",
                    "new disk")))
        .contains("* on host-of-beta is silenced until", "by bob: new disk");
    assertThat(
            server
                .status()
                .path("alerts")
                .valueStream()
                .map(alert -> alert.path("silenced").asBoolean()))
        .containsExactly(true, false);

    server.post("/v1/silences", "{\"group\":\"crawlers\",\"member\":\"beta\",\"for\":\"1h\"}");
    JsonNode ended =
        server.post("/v1/silences/end", "{\"group\":\"crawlers\",\"member\":\"beta\"}").json();
    assertThat(ended.path("stillSilencedBy").findValuesAsString("note"))
        .containsExactly("new disk");
    assertThat(
            server
                .post("/v1/silences/end", "{\"host\":\"host-of-beta\"}")
                .json()
                .path("stillSilencedBy"))
        .isEmpty();
    assertThat(server.status().path("silences")).hasSize(1);
  }

  /** Returns the link in its mail. */
  private URI die(Belfry server, String member) {
    heartbeat(server, member);
    Fleet.awaitMember(server, "up crawlers/" + member);
    server.post(
        "/v1/farewells",
        "{\"group\":\"crawlers\",\"member\":\"%s\",\"clean\":false}".formatted(member));
    String text = mailbox.awaitMail("crawlers/" + member + " is down").text();
    return URI.create(
        Pattern.compile("Acknowledge: (\\S+)")
            .matcher(text)
            .results()
            .findFirst()
            .orElseThrow()
            .group(1));
  }

  private static void heartbeat(Belfry server, String member) {
    String body =
        "{\"group\":\"crawlers\",\"member\":\"%s\",\"host\":\"host-of-%s\",\"timeout\":\"1h\"}"
            .formatted(member, member);
    eventually(() -> assertThat(server.post("/v1/heartbeats", body).status()).isBetween(200, 299));
  }

  private static String token(URI link) {
    return link.getPath().replace("/ack/", "");
  }

  private static JsonNode alert(Belfry server, String member) {
    return server
        .status()
        .path("alerts")
        .valueStream()
        .filter(alert -> alert.path("member").asString().equals(member))
        .findAny()
        .orElseThrow();
  }

  private static List<String> channels(Belfry server) {
    return server
        .status()
        .path("channels")
        .valueStream()
        .map(
            c ->
                c.path("name").asString()
                    + " "
                    + c.path("state").asString()
                    + " "
                    + c.path("pending"))
        .toList();
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Child.PATIENCE).pollInSameThread().untilAsserted(assertion);
  }

  private static String output(Child command) {
    assertThat(command.exitStatus()).as(command.output()).isZero();
    return command.stdout();
  }

  private Belfry monitor(String name, String after) {
    return new Belfry(folder, name)
        .roles("monitor")
        .zookeeper(zookeeper.hosts())
        .set("alerts.pace", "0")
        .set("alerts.time-zone", "Asia/Shanghai")
        .set("channels.mail", mailbox.channel())
        .set("channels.hook", hook.channel())
        .set("channels.chat", chat.channel())
        .set("channels.sms", sms.channel())
        .set("channels.sms.after", after)
        .set("channels.off-duty", hook.channel())
        .set(
            "channels.off-duty.days",
            LocalDate.now(ZoneOffset.UTC).plusDays(3).getDayOfWeek().name());
  }
}
