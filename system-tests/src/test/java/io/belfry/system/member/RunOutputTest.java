package io.belfry.system.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a program's output passes through {@code belfry run --tail}. */
@Execution(ExecutionMode.CONCURRENT)
class RunOutputTest {
  private static Receiver receiver;
  private static Belfry belfry;
  private static HttpRuns runs;

  @TempDir Path folder;

  @BeforeAll
  static void start(@TempDir Path data) {
    receiver = new Receiver();
    belfry = new Belfry(data, "monitor").roles("monitor");
    belfry.set("channels.hook", receiver.channel()).set("alerts.pace", "0").start();
    runs = new HttpRuns(belfry.url().toString(), Belfry.MEMBER_KEY, data);
  }

  @AfterAll
  static void stop() {
    runs.senders().forEach(ProcessHandle::destroyForcibly);
    belfry.close();
    receiver.close();
  }

  @ParameterizedTest(name = "native code: {0}")
  @ValueSource(booleans = {true, false})
  void everyByteReachesItsOwnStreamAtOnce(boolean jna) throws IOException {
    byte[] bytes = new byte[3 << 20];
    new Random(13).nextBytes(bytes);
    Files.write(folder.resolve("in"), bytes);
    String script = "printf prompt: >&2; read answer; cat in";
    ProcessBuilder command = command("bytes-" + jna, script, "exec \"$@\" >out");
    try (Child run = Child.start(jna ? command : Runs.withoutJna(command))) {
      run.awaitOutput("prompt:").stdin().close();

      assertThat(run.exitStatus()).isZero();
      assertThat(Files.mismatch(folder.resolve("in"), folder.resolve("out"))).isEqualTo(-1);
    }
  }

  @Test
  void twoStreamsIntoOneFileKeepTheirOrder() {
    String script = "for i in $(seq 500); do echo out; echo err >&2; done";
    try (Child run = Child.start(command("order", script, "BELFRY_LOG=off exec \"$@\" 2>&1"))) {
      assertThat(run.exitStatus()).isZero();
      assertThat(run.stdout()).isEqualTo("out\nerr\n".repeat(500));
    }
  }

  @ParameterizedTest(name = "native code: {0}")
  @ValueSource(booleans = {true, false})
  void aClosedReaderGivesTheProgramSigpipe(boolean jna) {
    String wrapper = "{ \"$@\"; echo \"status $?\" >&2; } | head -n 1";
    ProcessBuilder command = command("closed-" + jna, "exec yes", wrapper);
    try (Child run = Child.start(jna ? command : Runs.withoutJna(command))) {
      assertThat(run.exitStatus()).isZero();
      assertThat(run.stdout()).isEqualTo("y\n");
      assertThat(run.stderr()).contains("status 141");
    }
  }

  @Test
  void aStalledReaderDelaysNoAlertAndLosesNothing() throws IOException {
    // This is more than the reader's pipe holds, and less than the two pipes do.
    String script = "yes | head -c 100000; echo last-line; exit 3";
    String wrapper = "exec 3<&0; \"$@\" | { read go <&3; wc -c; }";
    try (Child run = Child.start(command("stalled", script, wrapper))) {
      assertThat(receiver.awaitAlert("firing member-down output/stalled").json().toString())
          .contains("last-line");

      run.stdin().close();

      assertThat(run.exitStatus()).isZero();
      assertThat(run.stdout()).isEqualTo("100010\n");
    }
  }

  @Test
  void aDaemonDoesNotDelayRunAndKeepsItsOutput() {
    // The daemon also ends when the test's folder is deleted.
    String script =
        "(while [ ! -e go ] && [ -d \"$PWD\" ]; do sleep 0.1; done; echo out; echo err >&2) &";
    try (Child run = Child.start(command("daemon", script, "\"$@\"; echo ended $?; touch go"))) {
      assertThat(run.exitStatus()).isZero();

      await().atMost(Child.PATIENCE).until(run::stdout, "ended 0\nout\n"::equals);
      await().atMost(Child.PATIENCE).until(run::stderr, text -> text.endsWith("err\n"));
    }
  }

  @Test
  void outputThatCannotBeWrittenIsAFailure() {
    try (Child run = Child.start(command("full", "echo dump", "exec \"$@\" >/dev/full"))) {
      assertThat(run.exitStatus()).isEqualTo(1);
      assertThat(run.stderr()).contains("output is lost");
      receiver.awaitAlert("firing member-down output/full");
    }
  }

  /** The wrapper is a script whose arguments are the command line of {@code run}. */
  private ProcessBuilder command(String name, String script, String wrapper) {
    ProcessBuilder command =
        runs.command("--group=output --tail=3 --name=" + name, "sh", "-c", script);
    command.command().addAll(0, List.of("sh", "-c", wrapper, "sh"));
    return command.directory(folder.toFile());
  }
}
