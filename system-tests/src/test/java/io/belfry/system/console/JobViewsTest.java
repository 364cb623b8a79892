package io.belfry.system.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static io.belfry.system.console.ConsolePages.labelled;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import io.belfry.system.Browser;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Jobs in the console, in {@code belfry status} and in the metrics. */
class JobViewsTest {
  private static final String OUTPUT =
      "Writing orders.csv\n<img src=x onerror=\"document.title='x'\"></pre><b>磁盘已满</b>\n"
          + "x".repeat(300)
          + "\nNo space left on device";

  @RegisterExtension static final ConsolePages PAGES = new ConsolePages();
  private static Receiver hook;
  private static Belfry belfry;

  @BeforeAll
  static void start(@TempDir Path folder) {
    hook = new Receiver();
    belfry =
        new Belfry(folder, "belfry-1")
            .set("channels.hook", hook.channel())
            .set(
                "jobs",
                List.of(
                    Map.of("name", "export", "every", "36h"),
                    Map.of("name", "leap", "schedule", "30 2 29 2 *", "time-zone", "Asia/Shanghai"),
                    Map.of("name", "backup", "every", "1h"),
                    Map.of("name", "hangs", "every", "1h", "max-runtime", "1s"),
                    Map.of("name", "slow", "every", "1s", "grace", "1h"),
                    Map.of("name", "absent", "every", "1s", "grace", "1s")))
            .start();
    hook.awaitAlert("firing job-missed jobs/absent");
  }

  @AfterAll
  static void stop() {
    belfry.close();
    hook.close();
  }

  @Test
  void showsEachStateAndAFailuresOutputAsTextUntilItIsForgotten() {
    for (String path : List.of("backup/start", "hangs/start", "export/start")) {
      assertThat(belfry.post("/ping/-/" + path, "").status()).isEqualTo(200);
    }
    belfry.post("/ping/-/export/3", OUTPUT);
    Page page = PAGES.live(belfry);
    Map.of(
            "export", "failed", "leap", "new", "backup", "running", "hangs", "overdue", "slow",
            "late", "absent", "missed")
        .forEach((job, state) -> assertThat(row(page, job).locator(".state")).hasText(state));
    assertThat(row(page, "leap")).containsText("30 2 29 2 * in Asia/Shanghai · next due");
    assertThat(row(page, "export")).containsText("exit status 3");
    assertThat(page.locator("#overview")).containsText("3Jobs failing");
    assertThat(page.locator("#incidents .output")).containsText("<b>磁盘已满</b>");
    Browser.screenshot(page, "console-jobs");

    row(page, "export").getByText("Output").click();
    assertThat(page.locator("#dialog .output").textContent()).isEqualTo(OUTPUT);
    assertThat(page.locator("b, img[src=x]")).hasCount(0);
    Browser.screenshot(page, "console-output");
    page.keyboard().press("Escape");
    page.setViewportSize(360, 740);
    ConsolePages.assertFitsAPhone(page);
    Browser.screenshot(page, "console-jobs-phone");

    assertThat(printedStatus())
        .contains(
            "failed  jobs/export (every 1d12h)",
            "last run failed",
            "> No space left on device",
            "new     jobs/leap (30 2 29 2 * in Asia/Shanghai)",
            "running since");
    assertThat(belfry.get("/metrics").body())
        .contains(
            "belfry_job_state{group=\"jobs\",name=\"export\",state=\"failed\"} 1.0",
            "belfry_job_last_run_timestamp_seconds{group=\"jobs\",name=\"export\"}",
            "belfry_job_next_due_timestamp_seconds{group=\"jobs\",name=\"leap\"}");
    assertThat(belfry.process().output()).doesNotContain("No space left");

    row(page, "hangs").getByText("Silence").click();
    labelled(page, "30 minutes").press("Enter");
    assertThat(row(page, "hangs")).containsText("silenced");
    row(page, "export").getByText("Forget").press("Enter");
    labelled(page, "Forget it").press("Enter");
    assertThat(row(page, "export").locator(".state")).hasText("ok");
    page.locator("#timeline").getByText("Output").press("Enter");
    assertThat(page.locator("#dialog .output")).containsText("No space left on device");
  }

  @Test
  void namesTheMonitorThatJobsWaitFor() throws Exception {
    Page page = PAGES.live(belfry);
    try (CuratorFramework old =
        ZooKeeperServer.connect(belfry.zookeeper(), 60_000, Belfry.ZOOKEEPER_AUTH)) {
      // The node of a standby monitor of 0.1.0.
      old.create()
          .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
          .forPath(
              "/belfry/monitor/candidates/old.",
              "{\"version\":1,\"record\":{\"name\":\"monitor-old\"}}".getBytes(UTF_8));

      assertThat(page.locator("#note")).containsText("Upgrade monitor-old.");
      assertThat(printedStatus()).contains("jobs are not watched", "Upgrade monitor-old.");
      page.locator("#jobs").getByText("jobs/leap").click();
      assertThat(page.locator("#entries")).containsText("only the times when this monitor led");
      page.goBack();
    }
    assertThat(page.locator("#note")).isHidden();
    page.waitForCondition(() -> belfry.post("/ping/-/leap/log", "").status() == 200);
  }

  private static String printedStatus() {
    try (Child command = belfry.cli("status")) {
      assertThat(command.exitStatus()).isZero();
      return command.stdout();
    }
  }

  private static Locator row(Page page, String job) {
    return page.locator("#jobs li", new Page.LocatorOptions().setHasText("jobs/" + job));
  }
}
