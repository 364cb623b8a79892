package io.belfry.system.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static io.belfry.system.console.ConsolePages.enterKey;
import static io.belfry.system.console.ConsolePages.labelled;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import io.belfry.member.Member;
import io.belfry.system.Browser;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.RawClient;
import io.belfry.testkit.WsClient;
import io.belfry.testkit.ZooKeeperServer;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The console in Chromium. The tests share one server, so the large fleet comes last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Order(4)
class ConsoleTest {
  @RegisterExtension static final ConsolePages PAGES = new ConsolePages();
  @TempDir static Path folder;
  private static StandIn chat;
  private static Belfry belfry;

  @BeforeAll
  static void start() {
    chat = new StandIn(Provider.DINGTALK);
    belfry =
        new Belfry(folder, "belfry-1")
            .set("channels.chat", chat.channel())
            .set("watch", List.of(Map.of("group", "large", "path", "/large")))
            .start();
  }

  @AfterAll
  static void stop() {
    belfry.close();
    chat.close();
  }

  @Test
  void theLocalDefaultPrintsALinkThatSignsInOnce() {
    try (Belfry local = new Belfry(folder, "local").set("api-key", null).start()) {
      String link = local.process().stdout().replaceFirst("(?s).*Console +(\\S+).*", "$1");
      Page page = PAGES.open(local, link);
      assertThat(page.locator("#overview")).containsText("No open incidents");
      assertThat(page.locator("#fleet")).containsText("belfry run --group");
      assertThat(page.locator("#channels")).containsText("belfry init");
      assertThat(page).hasURL(local.url() + "/");
      assertThat(local.process().output())
          .doesNotContain((String) page.evaluate("localStorage.getItem('belfry-key:/')"));
      Browser.screenshot(page, "console-empty");

      Page second = PAGES.open(local, link);
      assertThat(second.locator("#sign-in")).containsText("was used already");

      local.process().kill();
      assertThat(page.locator("#outage")).containsText("does not answer");
      local.start();
      assertThat(page.locator("#live")).hasText("Live");
    }
    assertThat(belfry.process().output()).doesNotContain("#code=");
  }

  @Test
  void theConsoleCommandPrintsALinkForAnyServer() {
    try (Child command = belfry.cli("console")) {
      assertThat(command.exitStatus()).isZero();
      assertThat(command.stdout()).doesNotContain(Belfry.API_KEY);
      assertThat(PAGES.open(belfry, command.stdout().strip()).locator("#live")).hasText("Live");
    }
  }

  @Test
  void aWrongKeyIsRefusedAndSigningOutForgetsTheRightOne() {
    Page page = PAGES.open(belfry, belfry.url().toString());
    enterKey(page, "not-the-key");
    assertThat(page.locator("#sign-in-problem")).containsText("not this server's API");
    Browser.screenshot(page, "console-sign-in");

    enterKey(page, " " + Belfry.API_KEY + " ");
    page.getByText("Sign out").click();
    assertThat(page.getByLabel("API key")).isVisible();
    assertThat(page.evaluate("localStorage.length + sessionStorage.length")).isEqualTo(0);
  }

  @Test
  void aKilledWorkerTurnsToDownAndIsSilencedAndForgottenByKeyboard() {
    Page page = PAGES.live(belfry);
    try (Child run =
        Belfry.command(
            "run",
            "--group",
            "crawlers",
            "--name",
            "w1",
            "--zookeeper",
            belfry.zookeeper(),
            "--",
            "sleep",
            "600")) {
      assertThat(labelled(page, "w1, up")).isVisible();
      ProcessHandle.of(run.pid()).orElseThrow().children().forEach(ProcessHandle::destroyForcibly);
      assertThat(labelled(page, "w1, down")).isVisible();
    }
    assertThat(page.locator("#incidents")).containsText("exit status 137");

    Locator silence = labelled(page, "Silence crawlers/w1");
    silence.focus();
    page.waitForResponse("**/v1/status*", () -> {});
    assertThat(silence).isFocused();
    page.keyboard().press("Enter");
    page.keyboard().press("Tab");
    page.keyboard().type("alice");
    page.keyboard().press("Enter");
    assertThat(page.locator("#silences")).containsText("crawlers/w1");
    assertThat(belfry.get("/v1/silences").json().at("/silences/0/member").asString())
        .isEqualTo("w1");

    labelled(page, "End the silence of crawlers/w1").press("Enter");
    assertThat(page.locator("#silences")).isHidden();
    labelled(page, "Forget crawlers/w1").press("Enter");
    labelled(page, "Forget it").press("Enter");
    assertThat(labelled(page, "w1, down")).hasCount(0);
    assertThat(page.locator("#timeline")).containsText("forgotten");
  }

  @Test
  void namesStayTextAndFitAPhone() throws Exception {
    Page page = PAGES.live(belfry);
    for (String name : List.of("<script>", "<img src=x>爬虫" + "x".repeat(150))) {
      try (Member member = Member.builder("odd").name(name).zookeeper(belfry.zookeeper()).join()) {
        assertThat(labelled(page, name + ", up")).hasText(name);
        member.problem("disk", "<b>full</b>");
        assertThat(page.locator("#incidents"))
            .containsText("odd/" + name + " reports a problem: <b>full</b>");
        labelled(page, name + ", problem").click();
        assertThat(page.locator("#page-title")).hasText("odd/" + name);
        page.goBack();
        assertThat(page.locator("main script, main b, main img[src=x]")).hasCount(0);

        page.setViewportSize(360, 740);
        ConsolePages.assertFitsAPhone(page);
        member.leave();
      }
    }
  }

  @Test
  void testsAChannel() {
    Page page = PAGES.live(belfry);
    labelled(page, "Test chat").click();
    assertThat(page.locator("#toasts")).containsText("chat took a test notice");
    assertThat(chat.texts()).anyMatch(text -> text.contains("This is a test"));

    chat.answerWith(200, "{\"errcode\":310000}");
    labelled(page, "Test chat").click();
    assertThat(page.locator("#toasts")).containsText("DingTalk error 310000");
    chat.behave();
  }

  @Test
  void findsAUserSendsToThemAndPlotsTheirGateway() {
    Page page = PAGES.live(belfry);
    labelled(page, "User").fill("<script>");
    page.getByText("Look up").click();
    assertThat(page.locator("#user-result")).hasText("<script> is offline.");

    String token =
        belfry.post("/v1/tokens", "{\"user\":\"<script>\"}").json().path("token").asString();
    try (RawClient client = new WsClient(belfry.gatewayPort()).hello(token, null).welcomed()) {
      assertThat(page.locator("#gateways")).containsText("1 connection");
      assertThat(page.locator("#plots canvas")).hasCount(2);
      page.getByText("Look up").click();
      assertThat(page.locator("#user-result")).hasText("<script> is online, on belfry-1.");

      labelled(page, "Test message").fill("{\"n\": 9007199254740993}");
      page.getByText("Send test").click();
      assertThat(client.data(1)).containsExactly("{\"n\":9007199254740993}");
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void tenThousandMembersMakeASmallPageThatShowsTheDeadOneFirst() throws Exception {
    try (CuratorFramework workers = ZooKeeperServer.connect(belfry.zookeeper(), 60_000)) {
      for (int first = 0; first < 10_000; first += 1000) {
        List<CuratorOp> joins = new ArrayList<>();
        for (int i = first; i < first + 1000; i++) {
          joins.add(
              workers
                  .transactionOp()
                  .create()
                  .withMode(CreateMode.EPHEMERAL)
                  .forPath("/large/worker-" + i));
        }
        workers.transaction().forOperations(joins);
      }
      Page page = PAGES.live(belfry);
      assertThat(page.locator("#fleet")).containsText("10,000 of 10,000 alive");
      workers.delete().forPath("/large/worker-9876");
      assertThat(page.locator(".member").first()).containsText("worker-9876down");
      assertThat(page.locator("*").count()).isLessThan(1000);

      labelled(page, "Find a member or host").fill("WORKER-4321");
      assertThat(page.locator(".member")).hasText(new String[] {"worker-4321"});
      for (String typed : List.of(" large/worker-1234 ", "ｌａｒｇｅ／worker-5678")) {
        labelled(page, "Find a member or host").fill(typed);
        assertThat(page.locator(".member"))
            .hasText(new String[] {typed.strip().split("[/／]", 2)[1]});
      }
      // The member with exactly that name comes before the dead one whose name only begins so.
      labelled(page, "Find a member or host").fill("large/worker-98");
      assertThat(page.locator(".member").first()).hasText("worker-98");

      assertEveryPanelIsOneTapAway(PAGES.visitByPhone(belfry));
    }
  }

  private static void assertEveryPanelIsOneTapAway(Page phone) {
    List<Locator> links = phone.locator("#navigation a").all();
    assertThat(links).hasSameSizeAs(phone.locator(".column > section:visible").all());
    for (Locator link : links) {
      assertThat(link).isInViewport();
      link.tap();
      Locator panel = phone.locator(link.getAttribute("href"));
      assertThat(panel.locator("h2")).isInViewport();
      assertThat(panel).isFocused();
    }
    ConsolePages.assertFitsAPhone(phone);
  }
}
