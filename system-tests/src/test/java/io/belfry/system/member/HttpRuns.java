package io.belfry.system.member;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts {@code belfry run --url} from the packaged jar, with its own spool. */
record HttpRuns(String url, String key, Path spool) {
  /**
   * @param options separated by spaces
   */
  ProcessBuilder command(String options, String... program) {
    // A test run in the background inherits ignored signals, and would pass that on.
    List<String> command = new ArrayList<>(List.of("env", "--default-signal"));
    command.addAll(Belfry.jar());
    command.addAll(List.of("run", "--url", url));
    command.addAll(List.of(options.split(" ")));
    command.addAll(List.of(program));
    var builder = new ProcessBuilder(command);
    builder.environment().put("BELFRY_MEMBER_KEY", key);
    builder.environment().put("BELFRY_SPOOL", spool.toString());
    return builder;
  }

  Child script(String options, String script) {
    return Child.start(command(options, "sh", "-c", script));
  }

  /** The processes that these runs have left behind, known by the test's own folder. */
  List<ProcessHandle> senders() {
    String arguments = "ReportSender " + spool + "/";
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").contains(arguments))
        .toList();
  }
}
