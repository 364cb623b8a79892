package io.belfry.system.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From {@code belfry run --url} to on-call. One test restarts the server, so they take turns. */
class HttpRunTest {
  private static Receiver receiver;
  private static Belfry belfry;

  @TempDir Path folder;
  private HttpRuns runs;

  @BeforeAll
  static void start(@TempDir Path data) {
    receiver = new Receiver();
    belfry = new Belfry(data, "monitor").roles("monitor");
    belfry.set(
        "jobs",
        Stream.of("导出", "stopped", "absent", "late")
            .map(name -> Map.of("name", name, "every", "1d"))
            .toList());
    belfry.set("channels.hook", receiver.channel()).set("alerts.pace", "0").start();
  }

  @AfterAll
  static void stop() {
    belfry.close();
    receiver.close();
  }

  @BeforeEach
  void useOwnSpool() {
    runs = new HttpRuns(belfry.url().toString(), Belfry.MEMBER_KEY, folder);
  }

  @AfterEach
  void endSenders() {
    runs.senders().forEach(ProcessHandle::destroyForcibly);
  }

  @Test
  void onlyACrashPagesAndItsOutputIsSentOnlyOnRequest() throws IOException {
    String failing =
        "exec 2>&1; echo first-line; echo $BELFRY_MEMBER_KEY; printf '\\377 last-line\\n'; exit 42";
    try (Child done = runs.script("--group=ends --name=done --tail=2", "read line; true");
        Child stopped = runs.script("--group=ends --name=stopped", Runs.WAIT)) {
      awaitListed(done, "done");
      awaitListed(stopped.awaitOutput("up"), "stopped");
      done.stdin().close();
      assertThat(List.of(stopped.terminate(), done.exitStatus())).containsExactly(143, 0);
    }
    // With a timeout this long, only the farewell can tell of the crash in time.
    try (Child told = runs.script("--group=ends --name=told --timeout=1h --tail=2", failing);
        Child silent = runs.script("--group=ends --name=silent --timeout=1h", failing)) {
      assertThat(List.of(told.exitStatus(), silent.exitStatus())).containsOnly(42);
    }

    assertThat(alert("firing member-down ends/told"))
        .contains("status 42", "\uFFFD last-line")
        .doesNotContain("first-line", Belfry.MEMBER_KEY);
    assertThat(alert("firing member-down ends/silent"))
        .contains("status 42")
        .doesNotContain("last-line");
    assertThat(story("ends/")).hasSize(2);
    await().atMost(Child.PATIENCE).until(this::spooled, List::isEmpty);
  }

  @Test
  void aStuckProgramIsReportedUntilItMovesAndAKilledRunIsADeath() throws IOException {
    Path log = folder.resolve("crawl.log");
    // It ends with its input, so it does not outlive a killed run.
    String script = "read go; (while sleep 0.1; do echo page >>\"$0\"; done) & read end; kill $!";
    String options = "--group=slow --name=a --timeout=6s --stall=1s --progress-file=" + log;
    try (Child run = Child.start(runs.command(options, "sh", "-c", script, log.toString()))) {
      receiver.awaitAlert("firing member-stalled slow/a");

      run.stdin().write('\n');
      run.stdin().flush();
      receiver.awaitAlert("resolved member-stalled slow/a");

      run.kill();
      receiver.awaitAlert("firing member-down slow/a");
    }
  }

  @Test
  void aJobFailsByItsStatusByAPoliteStopAndByNotStartingUntilItSucceeds() throws IOException {
    // A shell adds the name, because this JVM's own locale may not be able to.
    String chinese = "exec \"$@\" --job=$(printf '\\345\\257\\274\\345\\207\\272') sh -c \"$0\"";
    try (Child failed = Child.start(inShell(chinese, "echo disk-full >&2; exit 3"));
        Child absent = Child.start(runs.command("--job=absent --tail=1", folder + "/absent"));
        Child stopped = runs.script("--job=stopped", "trap 'exit 0' TERM;" + Runs.WAIT)) {
      stopped.awaitOutput("up");
      stopped.awaitWhileAlive("the start", () -> state("stopped").equals("running"));
      assertThat(List.of(stopped.terminate(), failed.exitStatus(), absent.exitStatus()))
          .containsExactly(0, 3, 127);
    }
    assertThat(alert("firing job-failed jobs/导出")).contains("status 3", "disk-full");
    assertThat(alert("firing job-failed jobs/absent")).contains("status 127", "cannot run");
    receiver.awaitAlert("firing job-failed jobs/stopped");

    try (Child good = runs.script("--job=stopped", "true")) {
      assertThat(good.exitStatus()).isZero();
    }
    receiver.awaitAlert("resolved job-failed jobs/stopped");
  }

  @Test
  void aMistakeIsNamedWithoutTheKeyAndTheProgramStillRuns() throws IOException {
    String url = runs.url();
    String wrong = "wrong-key-0123456789abcdef";
    try (Child key = new HttpRuns(url, wrong, folder).script("--group=g --linger=5m", "echo ran");
        Child job = runs.script("--job=exprot --linger=5m", "echo ran");
        Child address =
            new HttpRuns("belfry/" + wrong, wrong, folder).script("--job=j", "echo ran");
        Child noKey = new HttpRuns(url, "\r\n", folder).script("--group=g", "echo ran")) {
      for (Child run : List.of(key, job, address)) {
        assertThat(run.exitStatus()).isZero();
        assertThat(run.stdout()).isEqualTo("ran\n");
        assertThat(run.stderr()).doesNotContain(wrong, Belfry.MEMBER_KEY, "Exception");
      }
      assertThat(key.stderr()).contains("refuses the key in BELFRY_MEMBER_KEY");
      assertThat(job.stderr()).contains("404", "exprot");
      assertThat(address.stderr()).contains("--url must be a whole URL");
      assertThat(noKey.exitStatus()).isEqualTo(1);
      assertThat(noKey.output()).startsWith("belfry: --url needs").doesNotContain("ran\n");
      assertThat(spooled()).isEmpty();
    }
  }

  @Test
  void endsWhileBelfryIsDownAreReportedInOrderWhenItIsBack() throws IOException {
    var lingering = new HttpRuns(runs.url(), Belfry.MEMBER_KEY, folder.resolve("container"));
    try (Child good = runs.script("--group=outage --name=good", "cat")) {
      awaitListed(good, "good");
      belfry.process().terminate();
      good.stdin().close();
      try (Child bad = runs.script("--group=outage --name=bad --tail=1", "echo banned; exit 42");
          Child first = runs.script("--job=late", "exit 5");
          Child once = lingering.script("--group=outage --name=once --linger=5m", "exit 7")) {
        assertThat(first.exitStatus()).isEqualTo(5);
        assertThat(runs.script("--job=Late", "true").exitStatus()).isZero();
        assertThat(List.of(good.exitStatus(), bad.exitStatus())).containsExactly(0, 42);
        once.awaitOutput("until Belfry is back");
        assertThat(runs.senders())
            .singleElement()
            .satisfies(
                sender -> assertThat(sender.info().toString()).doesNotContain(Belfry.MEMBER_KEY));
        assertThat(spooled()).hasSize(5);
        for (Path file : spooled()) {
          assertThat(file).content().doesNotContain(Belfry.MEMBER_KEY);
          assertThat(Files.getPosixFilePermissions(file))
              .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }

        belfry.start();

        assertThat(once.exitStatus()).isEqualTo(7);
        assertThat(lingering.senders()).isEmpty();
      }
    } finally {
      if (!belfry.process().alive()) {
        belfry.start();
      }
    }
    await().atMost(Child.PATIENCE).until(runs::senders, List::isEmpty);
    assertThat(spooled()).isEmpty();
    assertThat(alert("firing member-down outage/bad")).contains("status 42", "banned");
    receiver.awaitAlert("firing member-down outage/once");
    await().atMost(Child.PATIENCE).until(() -> state("late").equals("ok"));
    await().atMost(Child.PATIENCE).until(() -> !isListed("good"));
    assertThat(story("outage/")).hasSize(2);
  }

  private ProcessBuilder inShell(String wrapper, String script) {
    ProcessBuilder command = runs.command("--tail=5");
    command.command().addAll(0, List.of("sh", "-c", wrapper, script));
    command.environment().put("LC_ALL", "C.UTF-8");
    return command;
  }

  private List<Path> spooled() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".report")).toList();
    }
  }

  private static String alert(String line) {
    return receiver.awaitAlert(line).json().toString();
  }

  private static List<String> story(String part) {
    return receiver.story().stream().filter(line -> line.contains(part)).toList();
  }

  private static String state(String job) {
    return belfry
        .status()
        .path("jobs")
        .valueStream()
        .filter(entry -> entry.path("name").asString().equals(job))
        .map(entry -> entry.path("state").asString())
        .findFirst()
        .orElse("");
  }

  private static boolean isListed(String name) {
    return belfry.status().path("groups").findValuesAsString("name").contains(name);
  }

  private static void awaitListed(Child run, String name) {
    run.awaitWhileAlive(name + " in the status", () -> isListed(name));
  }
}
