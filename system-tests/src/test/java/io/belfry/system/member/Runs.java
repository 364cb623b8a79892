package io.belfry.system.member;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts {@code belfry run} from the packaged jar, against one ZooKeeper, with its own spool. */
record Runs(String zookeeper, Path spool) {
  /** A script that prints "up", then waits in a way that lets its traps run. */
  static final String WAIT = "echo up; while :; do sleep 0.1; done";

  ProcessBuilder command(String group, String... arguments) {
    // A test run in the background inherits an ignored SIGINT, and would pass that on.
    List<String> command = new ArrayList<>(List.of("env", "--default-signal"));
    command.addAll(Belfry.jar());
    command.addAll(List.of("run", "--group", group));
    command.addAll(List.of(arguments));
    var builder = new ProcessBuilder(command);
    builder.environment().put("BELFRY_ZOOKEEPER", zookeeper);
    builder.environment().put("BELFRY_SPOOL", spool.toString());
    return builder;
  }

  /** Away from the tests' process group, and from a terminal, where SIGINT is taken for Ctrl-C. */
  static ProcessBuilder inOwnSession(ProcessBuilder command) {
    command.command().add(0, "setsid");
    return command;
  }

  /** As on a host where no folder lets JNA unpack its library. */
  static ProcessBuilder withoutJna(ProcessBuilder command) {
    command.command().add(command.command().indexOf("-jar"), "-Djna.tmpdir=/proc/none");
    return command;
  }

  /** Installs the launcher of the jar's own build beside the jar, as the docs say. */
  static Path installLauncher(Path folder) throws IOException {
    Files.createSymbolicLink(folder.resolve("belfry.jar"), Repository.jar());
    return Files.copy(Repository.jar().resolveSibling("../../belfry"), folder.resolve("belfry"));
  }

  static ProcessBuilder throughLauncher(Path launcher, ProcessBuilder command) {
    List<String> words = command.command();
    int java = words.indexOf(Child.JAVA);
    words.subList(java, java + Belfry.jar().size()).clear();
    words.add(java, launcher.toString());
    return command;
  }

  Child start(String group, String... arguments) {
    return Child.start(command(group, arguments));
  }

  Child script(String group, String name, String script) {
    return start(group, "--name", name, "--", "sh", "-c", script);
  }
}
