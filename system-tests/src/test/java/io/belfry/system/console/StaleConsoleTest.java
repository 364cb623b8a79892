package io.belfry.system.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static io.belfry.system.console.ConsolePages.labelled;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import io.belfry.system.Browser;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What the console shows while ZooKeeper, the monitor or its own server is away. */
class StaleConsoleTest {
  @RegisterExtension static final ConsolePages PAGES = new ConsolePages();
  private static final String AGE = "\\d+ (s|min) old";

  @TempDir static Path folder;
  private static ZooKeeperServer zookeeper;
  private static Receiver hook;
  private static Belfry web;
  private static Belfry monitor;
  private static CuratorFramework workers;

  @BeforeAll
  static void start() throws Exception {
    zookeeper = new ZooKeeperServer();
    hook = new Receiver();
    web =
        new Belfry(folder, "web").zookeeper(zookeeper.hosts()).roles("gateway,dispatcher").launch();
    monitor =
        new Belfry(folder, "monitor")
            .zookeeper(zookeeper.hosts())
            .roles("monitor")
            .set("channels.hook", hook.channel())
            .set("watch", List.of(Map.of("group", "crawlers", "path", "/crawlers")))
            .start();
    web.awaitReady();
    workers = ZooKeeperServer.connect(zookeeper.hosts(), 60_000);
    join("w1");
  }

  @AfterAll
  static void stop() throws Exception {
    workers.close();
    web.close();
    monitor.close();
    hook.close();
    zookeeper.close();
  }

  private static void join(String name) throws Exception {
    workers
        .create()
        .creatingParentsIfNeeded()
        .withMode(CreateMode.EPHEMERAL)
        .forPath("/crawlers/" + name);
  }

  private static Page livePage() {
    Page page = PAGES.live(web);
    assertThat(labelled(page, "w1, up")).isVisible();
    return page;
  }

  /** At the foot of a phone's page too, and in the title. */
  private static void assertStale(Page page, String badge, String cause) {
    assertThat(page.locator("#live")).hasText(badge);
    assertThat(page.locator("#outage")).containsText(cause);
    assertThat(page.locator("#outage")).containsText("as of");
    assertThat(page).hasTitle(Pattern.compile("^\\(" + AGE + "\\)"));
    assertThat(labelled(page, "w1, was up")).isVisible();
    assertThat(page.locator("#fleet .good, #overview .good")).hasCount(0);
    String name = "console-" + cause.replace(' ', '-');
    Browser.screenshot(page, name);

    page.setViewportSize(360, 740);
    page.locator("#send").scrollIntoViewIfNeeded();
    assertThat(page.locator("#overview")).not().isInViewport();
    assertThat(page.locator("#age")).hasText(Pattern.compile("^" + AGE));
    assertThat(page.locator("#age")).isInViewport();
    assertThat(page.locator("#outage")).isInViewport();
    ConsolePages.assertFitsAPhone(page);
    page.screenshot(
        new Page.ScreenshotOptions()
            .setPath(Path.of("target", "screenshots", name + "-phone.png")));
  }

  private static void assertLiveAgain(Page page) {
    assertThat(page.locator("#live")).hasText("Live");
    assertThat(labelled(page, "w1, up")).isVisible();
    assertThat(page.locator("#outage")).isHidden();
    assertThat(page).not().hasTitle(Pattern.compile(AGE));
  }

  private static int ageInSeconds(Page page) {
    String[] words = page.locator("#age").textContent().split(" ", -1);
    return Integer.parseInt(words[0]) * (words[1].equals("min") ? 60 : 1);
  }

  @Test
  void withoutZooKeeperTheFleetHasAnAgeOrIsUnknown() throws Exception {
    Page page = livePage();
    zookeeper.stop();
    try {
      assertStale(page, "Stale", "ZooKeeper is unreachable");
      labelled(page, "w1, was up").click();
      assertThat(page.locator("#page dl")).containsText("was up");
      labelled(page, "Silence crawlers/w1").press("Enter");
      assertThat(page.locator("#dialog")).containsText(Pattern.compile(AGE));
      page.goBack();

      // A later visit counts from the last read, and not from its own start.
      int age = ageInSeconds(page);
      Page later = PAGES.visit(web);
      assertThat(ageInSeconds(later)).isGreaterThanOrEqualTo(age).isPositive();

      // Nobody has asked this process before.
      Page first = PAGES.visit(monitor);
      assertThat(first.locator("#fleet")).hasText("Not known just now.");
      assertThat(first.locator("#channels")).hasText("Not known just now.");
      assertThat(first.locator("#overview")).containsText("?Members down");
      assertThat(first).hasTitle(Pattern.compile("age unknown"));
      Browser.screenshot(first, "console-unknown");
    } finally {
      zookeeper.restart();
    }
    assertLiveAgain(page);
  }

  @Test
  void withoutAMonitorADeadWorkerIsNotShownAsUp() throws Exception {
    join("w2");
    Page page = livePage();
    assertThat(labelled(page, "w2, up")).isVisible();
    monitor.process().terminate();
    try {
      workers.delete().forPath("/crawlers/w2");
      assertStale(page, "Stale", "No monitor is running");
      assertThat(labelled(page, "w2, was up")).isVisible();
      assertTestNeedsALeaderOfThisRelease(page);
    } finally {
      monitor.start();
    }
    assertLiveAgain(page);
    assertThat(labelled(page, "w2, down")).isVisible();
  }

  private static void assertTestNeedsALeaderOfThisRelease(Page page) throws Exception {
    labelled(page, "Test hook").press("Enter");
    assertThat(page.locator("#toasts")).containsText("no monitor is running");
    try (CuratorFramework old =
        ZooKeeperServer.connect(zookeeper.hosts(), 60_000, Belfry.ZOOKEEPER_AUTH)) {
      // The node of a monitor of 0.1.0, which now leads.
      old.create()
          .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
          .forPath(
              "/belfry/monitor/candidates/old.",
              "{\"version\":1,\"record\":{\"name\":\"monitor-old\"}}".getBytes(UTF_8));
      labelled(page, "Test hook").press("Enter");
      assertThat(page.locator("#toasts")).containsText("Upgrade monitor-old, or test there.");
    }
  }

  @Test
  void aProcessWithoutChannelsHasTheLeaderSendItsTest() {
    Page page = livePage();
    labelled(page, "Test hook").click();
    assertThat(page.locator("#toasts")).containsText("hook took a test notice from monitor.");
    assertThat(hook.alerts()).filteredOn(alert -> alert.kind().equals("test")).hasSize(1);
    assertThat(web.post("/v1/test-alert", "{\"channel\":\"pager\"}").body())
        .contains("The channels are: hook.");
  }

  @Test
  void aProcessWithoutAHistorySaysWhereToFindIt() {
    Page page = livePage();
    labelled(page, "w1, up").click();
    assertThat(page.locator("#entries .problem")).containsText("or ask a monitor");
  }

  @Test
  void aHungServerIsNoticedWhileTheTabKeepsRegainingFocusAndTheClockStepsBack() {
    Page page = livePage();
    web.process().signal("STOP");
    try {
      page.evaluate(
          """
          () => {
            const now = Date.now;
            Date.now = () => now() - 600_000;
            setInterval(() => document.dispatchEvent(new Event("visibilitychange")), 500);
          }""");
      assertStale(page, "Offline", "does not answer");
      assertThat(page.locator("#gateways .good")).hasCount(0);
      int age = ageInSeconds(page);
      assertThat(age).isGreaterThanOrEqualTo(5);
      page.waitForCondition(() -> ageInSeconds(page) > age);
    } finally {
      web.process().signal("CONT");
    }
    assertLiveAgain(page);
  }
}
