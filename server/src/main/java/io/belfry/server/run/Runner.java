package io.belfry.server.run;

import io.belfry.server.run.process.ProcessExit;
import io.belfry.server.run.process.ProgressFile;
import io.belfry.server.run.process.StartException;
import io.belfry.server.run.process.SupervisedProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs one program, and reports its start, its progress and its end. */
public final class Runner {
  /** The options of {@code belfry run}. {@code stall} counts only with a {@code progressFile}. */
  public record Options(
      String group,
      @Nullable String name,
      String zookeeper,
      @Nullable Duration sessionTimeout,
      @Nullable Path progressFile,
      Duration stall,
      Duration linger) {}

  private Runner() {}

  /** Returns the program's exit status. The JVM must then exit: its signals stay redirected. */
  public static int run(Options options, List<String> command) throws InterruptedException {
    var reporter = new ZooKeeperReporter(options);
    ProcessExit exit;
    try {
      // Started before it is reported, so that the program never waits for ZooKeeper.
      SupervisedProcess program = SupervisedProcess.start(command);
      Runnable reportProgress = reporter.reportStart(program.pid());
      if (options.progressFile() != null) {
        new ProgressFile(options.progressFile()).watch(options.stall(), reportProgress);
      }
      exit = program.awaitExit();
    } catch (StartException failure) {
      System.err.println("belfry: cannot run " + command.get(0) + ": " + failure.getMessage());
      exit = new ProcessExit(failure.status(), null);
    }
    reporter.reportExit(exit);
    return exit.status();
  }
}
