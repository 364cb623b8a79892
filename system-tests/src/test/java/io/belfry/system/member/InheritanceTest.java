package io.belfry.system.member;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Child;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A program gets the same from its caller with {@code run}, through the launcher, as without. */
class InheritanceTest {
  /** Each of these would stop a JVM, change it, or be changed by a shell. */
  private static final String ODD_CALLER =
      """
      exec 3</dev/null 9>/dev/null 23</dev/zero; umask 027; ulimit -Sn 777
      exec env -i --ignore-signal=HUP,INT,PIPE,USR2,XFSZ,RTMIN --block-signal=USR1,TERM,RTMAX \\
        z=first a.b-c=dotted '1 x=odd' $'bytes\\xff=\\xfe\\x80' 爬=虫 $'lines=a\\r\\nb\\n' empty= \\
        'BASH_FUNC_f%%=() { :; }' jar=mine root=mine IFS=x PWD=/elsewhere OPTIND=7 _=mine SHLVL=5 \\
        "big=$(printf %0120000d 1)" PATH=/usr/bin:/bin LC_ALL=C LANG=zh_CN.GBK \\
        JAVA_TOOL_OPTIONS=-XX:+UseG1GC JDK_JAVA_OPTIONS=--no-such-option _JAVA_OPTIONS=-Xmx1k \\
        JAVA_HOME=/no/such/jdk8 CLASSPATH=/no/such.jar LD_LIBRARY_PATH=/no/such/lib \\
        _JAVA_LAUNCHER_DEBUG=1 "$@" $'\\xff\\xfe' 爬 ''
      """;

  private static final String PLAIN_CALLER = "exec env --default-signal \"$@\" <&-";
  private static final String BARE_CALLER = "exec env -i --ignore-signal=QUIT \"$@\"";

  private static ZooKeeperServer zooKeeper;
  private static Path launcher;

  @TempDir static Path folder;

  @BeforeAll
  static void install() throws Exception {
    zooKeeper = new ZooKeeperServer();
    launcher = Runs.installLauncher(folder);
  }

  @AfterAll
  static void stop() throws Exception {
    zooKeeper.close();
  }

  @ParameterizedTest
  @CsvSource({"odd, sh", "odd, bash", "plain, sh", "bare, sh"})
  void environmentSignalsLimitsAndDescriptorsAreTheSame(String caller, String shell)
      throws Exception {
    String script =
        switch (caller) {
          case "odd" -> ODD_CALLER;
          case "plain" -> PLAIN_CALLER;
          default -> BARE_CALLER;
        };
    Path file = Files.writeString(folder.resolve(caller + "-" + shell), script);

    List<String> alone = observe(file, List.of());
    List<String> wrapped = observe(file, run("/bin/" + shell));

    assertThat(alone).anyMatch(line -> line.startsWith("SigBlk:"));
    assertThat(alone).anyMatch(line -> line.startsWith("Max open files"));
    assertThat(wrapped).containsExactlyElementsOf(alone);
  }

  @Test
  void aJavaProgramGetsItsOwnOptions() {
    List<String> command = new ArrayList<>(run("/bin/sh"));
    command.addAll(List.of(Child.JAVA, "-Xlog:gc", "-version"));
    var builder = new ProcessBuilder(command);
    builder.environment().put("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC");
    try (Child run = Child.start(builder)) {
      assertThat(run.exitStatus()).as(run.output()).isZero();
      assertThat(run.output()).contains("Using G1").containsOnlyOnce("Picked up");
    }
  }

  private static List<String> run(String shell) {
    return List.of(
        shell,
        launcher.toString(),
        "run",
        "--group=same",
        "--zookeeper=" + zooKeeper.hosts(),
        "--");
  }

  /** The program is {@code cat}, which changes nothing before it shows what it has. */
  private static List<String> observe(Path caller, List<String> wrapper) {
    List<String> command = new ArrayList<>(List.of("bash", caller.toString()));
    command.addAll(wrapper);
    command.addAll(List.of("/bin/cat", "-v", "/proc/self/environ", "/proc/self/cmdline"));
    command.addAll(List.of("/proc/self/limits", "/proc/self/status"));
    // It complains of each descriptor that is not open.
    IntStream.range(0, 64).forEach(fd -> command.add("/proc/self/fdinfo/" + fd));
    try (Child program = Child.start(new ProcessBuilder(command))) {
      assertThat(program.exitStatus()).as(program.stderr()).isEqualTo(1);
      // The other fields of status and fdinfo differ between any two processes.
      String same = "(?s)(SigBlk|SigIgn|SigCgt|Umask|NSpgid|NSsid|flags):.*";
      return program
          .output()
          .lines()
          .filter(line -> line.matches(same) || !line.matches("(?s)\\w+:(\t.*)?"))
          .filter(line -> !line.contains("ZooKeeper"))
          .map(line -> line.replace("0".repeat(1000), "~"))
          .toList();
    }
  }
}
