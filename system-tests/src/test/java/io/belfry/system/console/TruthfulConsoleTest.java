package io.belfry.system.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static io.belfry.system.console.ConsolePages.enterKey;
import static io.belfry.system.console.ConsolePages.labelled;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Mouse;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import io.belfry.system.Browser;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.RawClient;
import io.belfry.testkit.WsClient;
import io.belfry.testkit.ZooKeeperServer;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** With a healthy server, the console claims only what it knows, and does each thing once. */
class TruthfulConsoleTest {
  @RegisterExtension static final ConsolePages PAGES = new ConsolePages();
  @TempDir static Path folder;
  private static StandIn chat;
  private static Belfry belfry;
  private static CuratorFramework workers;

  @BeforeAll
  static void start() throws InterruptedException {
    chat = new StandIn(Provider.DINGTALK);
    belfry =
        new Belfry(folder, "belfry-1")
            .set("channels.chat", chat.channel())
            .set("channels.chat.groups", List.of("dubo", "gateways", "dispatchers"))
            .set(
                "watch",
                List.of(
                    Map.of("group", "dubbo", "path", "/dubbo"),
                    Map.of("group", "crawlers", "path", "/crawlers")))
            .start();
    workers = ZooKeeperServer.connect(belfry.zookeeper(), 60_000);
  }

  @AfterEach
  void endSilences() {
    for (JsonNode silence : belfry.get("/v1/silences").json().path("silences")) {
      belfry.post("/v1/silences/end", silence.asObject().retain("group", "member").toString());
    }
  }

  @AfterAll
  static void stop() {
    workers.close();
    belfry.close();
    chat.close();
  }

  private static void create(String path, CreateMode mode) throws Exception {
    workers.create().creatingParentsIfNeeded().withMode(mode).forPath(path);
  }

  @Test
  void groupsWithoutAChannelAndMembersThatCannotDieAreNamed() throws Exception {
    create("/dubbo/static-provider", CreateMode.PERSISTENT);
    create("/dubbo/provider", CreateMode.EPHEMERAL);
    Page page = PAGES.live(belfry);

    assertThat(page.locator("#uncovered")).containsText("No channel covers crawlers, dubbo");
    assertThat(page.locator("#uncovered")).not().containsText("gateways");
    assertThat(page.locator("#overview .good")).hasCount(0);
    Locator group = page.locator(".group").filter(new Locator.FilterOptions().setHasText("dubbo"));
    assertThat(group).containsText("no channel");
    assertThat(group).containsText("1 of 2 alive");
    assertThat(labelled(page, "static-provider, persistent")).containsText("cannot die");
    Browser.screenshot(page, "console-uncovered");
    page.setViewportSize(360, 740);
    ConsolePages.assertFitsAPhone(page);
    Browser.screenshot(page, "console-uncovered-phone");
  }

  @Test
  void theMembersPageFollowsADeathOnTheServersClock() throws Exception {
    create("/crawlers/w1", CreateMode.EPHEMERAL);
    Page page = PAGES.live(belfry);
    page.evaluate("() => { const now = Date.now; Date.now = () => now() + 86_400_000; }");
    labelled(page, "w1, up").click();
    Locator state = page.locator("#page-state");
    assertThat(state.locator(".state")).hasText("up");

    workers.delete().forPath("/crawlers/w1");
    assertThat(state.locator(".state")).hasText("down");
    assertThat(state.locator("dd").nth(1)).hasText(Pattern.compile("· \\d+ s$"));
    assertThat(state.getByLabel("Forget crawlers/w1")).isVisible();
    page.screenshot(
        new Page.ScreenshotOptions()
            .setPath(Path.of("target", "screenshots", "console-member.png")));

    belfry.post("/v1/forget", "{\"group\":\"crawlers\",\"member\":\"w1\"}");
    assertThat(state).containsText("no longer listed");
  }

  @Test
  void aChannelIsOkOnlyAfterItHasTakenANotice() {
    Page page = PAGES.live(belfry);
    Locator state = page.locator("#channels .state");
    assertThat(state).hasText("not tried");

    chat.answerWith(200, "{\"errcode\":310000}");
    labelled(page, "Test chat").click();
    assertThat(state).hasText("failing");
    page.reload();
    assertThat(page.locator("#channels")).containsText("DingTalk error 310000");

    chat.behave();
    labelled(page, "Test chat").dblclick(new Locator.DblclickOptions().setDelay(150));
    assertThat(state).hasText("ok");
    assertThat(chat.texts()).hasSize(1);
  }

  @Test
  void sendingSaysWhetherTheUserIsThere() {
    Page page = compose("alcie");
    page.getByText("Send test").click();

    assertThat(page.locator("#user-result")).containsText("Accepted, but alcie is offline.");
    assertThat(page.locator("#user-age")).hasText(Pattern.compile("[1-9]\\d* s ago"));
  }

  @Test
  void aDoubleClickOrAHeldKeySendsOnce() {
    String token =
        belfry.post("/v1/tokens", "{\"user\":\"alice\"}").json().path("token").asString();
    try (RawClient client = new WsClient(belfry.gatewayPort()).hello(token, null).welcomed()) {
      Page page = compose("alice");
      Locator result = page.locator("#user-result");
      clickTwice(page, page.getByText("Send test"), () -> assertThat(result).containsText("alice"));

      labelled(page, "Test message").fill("2");
      page.keyboard().down("Enter");
      assertThat(client.data(2)).containsExactly("1", "2");
      assertThat(page.locator("#user-age")).hasText(Pattern.compile("[1-9]\\d* s ago"));
      page.keyboard().down("Enter");
      page.keyboard().up("Enter");

      labelled(page, "Test message").fill("3");
      page.keyboard().press("Enter");
      assertThat(client.data(1)).containsExactly("3");
    }
  }

  @Test
  void aDoubleClickEndsOnlyTheSilenceThatWasPressed() {
    silence("{\"group\":\"a\",\"for\":\"1h\"}");
    // These two read alike on the page.
    silence("{\"group\":\"b/c\",\"for\":\"2h\"}");
    silence("{\"group\":\"b\",\"member\":\"c\",\"for\":\"3h\"}");
    Page page = PAGES.live(belfry);
    List<String> ended = endRequests(page);
    Locator buttons = page.locator("#silences button");

    clickTwice(page, buttons.first(), () -> assertThat(buttons).hasCount(2));

    // A row that goes away takes the focus with it, and does not pass it on.
    buttons.first().focus();
    belfry.post("/v1/silences/end", "{\"group\":\"b/c\"}");
    assertThat(buttons).hasCount(1);
    page.keyboard().press("Enter");

    page.waitForResponse("**/v1/status*", () -> {});
    assertThat(ended).containsExactly("{\"group\":\"a\"}");
    assertThat(belfry.get("/v1/silences").json().path("silences").size()).isEqualTo(1);
  }

  @Test
  void aDoubleTapDoesNotReachTheRowThatMovesUnderTheFinger() {
    silence("{\"group\":\"a\",\"for\":\"1h\"}");
    silence("{\"group\":\"b\",\"for\":\"2h\"}");
    Page page = PAGES.visitByPhone(belfry);
    List<String> ended = endRequests(page);
    Locator buttons = page.locator("#silences button");

    // Two taps on one spot, from a browser that counts each as the first.
    buttons.evaluateAll(
        """
        (buttons) => {
          const taps = buttons.map(() => new MouseEvent("click", { bubbles: true, detail: 1 }));
          buttons.forEach((button, i) => button.dispatchEvent(taps[i]));
        }""");

    assertThat(buttons).hasCount(1);
    assertThat(ended).containsExactly("{\"group\":\"a\"}");
  }

  @Test
  void anActionWithoutAnAnswerIsNotCalledAFailure() {
    Page page = compose("bob");
    page.route("**/v1/messages", Route::abort);
    page.getByText("Send test").click();

    assertThat(page.locator("#user-result")).containsText("Not confirmed");
  }

  @Test
  void signingOutSignsOutEveryTab() {
    Page typed = PAGES.live(belfry);
    // This tab runs no script of the console meanwhile, as if the browser had put it to sleep.
    Page asleep = newTab(typed);
    enterKey(asleep, Belfry.API_KEY);
    assertThat(asleep.locator("#live")).hasText("Live");
    asleep.navigate(belfry.url() + "/healthz");
    Page remembered = newTab(typed);
    remembered.getByLabel("Stay signed in").check();
    enterKey(remembered, Belfry.API_KEY);
    assertThat(remembered.locator("#live")).hasText("Live");
    Page last = newTab(typed);

    last.getByText("Sign out").click();

    asleep.navigate(belfry.url().toString());
    for (Page page : List.of(typed, asleep, remembered, last)) {
      assertThat(page.getByLabel("API key")).isVisible();
      assertThat(page.locator("#fleet")).isEmpty();
      assertThat(page.evaluate("localStorage.length + sessionStorage.length")).isEqualTo(0);
    }
  }

  private static List<String> endRequests(Page page) {
    List<String> bodies = new ArrayList<>();
    page.onRequest(
        request -> {
          if (request.url().endsWith("/end")) {
            bodies.add(request.postData());
          }
        });
    return bodies;
  }

  private static Page newTab(Page beside) {
    Page tab = beside.context().newPage();
    tab.navigate(belfry.url().toString());
    return tab;
  }

  private static Page compose(String user) {
    Page page = PAGES.live(belfry);
    labelled(page, "User").fill(user);
    labelled(page, "Test message").fill("1");
    return page;
  }

  private static void silence(String body) {
    assertThat(belfry.post("/v1/silences", body).json().has("until")).isTrue();
  }

  /** A double click whose second half comes after the page has answered the first. */
  private static void clickTwice(Page page, Locator button, Runnable awaitAnswer) {
    button.click();
    awaitAnswer.run();
    page.mouse().down(new Mouse.DownOptions().setClickCount(2));
    page.mouse().up(new Mouse.UpOptions().setClickCount(2));
  }
}
