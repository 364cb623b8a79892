package io.belfry.server.command;

import com.google.common.collect.Lists;
import io.belfry.member.Member;
import io.belfry.server.run.ZooKeeperReporter;
import io.belfry.server.run.process.ProcessExit;
import io.belfry.server.run.process.ProgressFile;
import io.belfry.server.run.process.StartException;
import io.belfry.server.run.process.SupervisedProcess;
import io.belfry.server.support.UserException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Stack;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Run any program as a watched member.",
    showEndOfOptionsDelimiterInUsageHelp = true,
    sortOptions = false)
public final class RunCommand implements Callable<Integer> {
  private static final Duration DEFAULT_STALL = Duration.ofMinutes(10);

  @Option(names = "--group", required = true, paramLabel = "GROUP", description = "Its group.")
  private String group = "";

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Its name, the same at each start. Default: host and process id.")
  private @Nullable String name;

  @Option(
      names = "--zookeeper",
      paramLabel = "HOSTS",
      defaultValue = "${env:BELFRY_ZOOKEEPER:-" + Member.DEFAULT_ZOOKEEPER + "}",
      description = "Default: BELFRY_ZOOKEEPER, or else " + Member.DEFAULT_ZOOKEEPER + ".")
  private String zookeeper = "";

  @Option(
      names = "--session-timeout",
      paramLabel = "TIME",
      description = "How long a lost host goes unnoticed. Default: 6s.")
  private @Nullable Duration sessionTimeout;

  @Option(
      names = "--progress-file",
      paramLabel = "FILE",
      description =
          "A file that the program changes only when it gets work done."
              + " Not a log that ticks by itself, nor buffered output.")
  private @Nullable Path progressFile;

  @Option(
      names = "--stall",
      paramLabel = "TIME",
      description = "Alert when that file has not changed for this long. Default: 10m.")
  private @Nullable Duration stall;

  @Option(
      names = "--linger",
      paramLabel = "TIME",
      description =
          "If ZooKeeper is away when the program ends, wait this long for it before exiting."
              + " For a container or unit, in which no process can stay behind.")
  private Duration linger = Duration.ZERO;

  @Parameters(
      arity = "1..*",
      paramLabel = "COMMAND",
      parameterConsumer = RemainingArguments.class,
      description = "The program and arguments.")
  private List<String> command = List.of();

  /** Returns the program's exit status. The JVM must then exit: its signals stay redirected. */
  @Override
  public Integer call() throws InterruptedException {
    if (stall != null && progressFile == null) {
      throw new UserException(
          "--stall needs --progress-file, a file that the program keeps changing.");
    }
    Duration stallAfter = stall == null ? DEFAULT_STALL : stall;
    var reporter = new ZooKeeperReporter(member(stallAfter), zookeeper, linger);
    ProcessExit exit;
    try {
      // Started before it is reported, so that the program never waits for ZooKeeper.
      SupervisedProcess program = SupervisedProcess.start(command);
      Runnable reportProgress = reporter.reportStart(program.pid());
      if (progressFile != null) {
        new ProgressFile(progressFile).watch(stallAfter, reportProgress);
      }
      exit = program.awaitExit();
    } catch (StartException failure) {
      System.err.println("belfry: cannot run " + command.get(0) + ": " + failure.getMessage());
      exit = new ProcessExit(failure.status(), null);
    }
    reporter.reportExit(exit);
    return exit.status();
  }

  private Member.Builder member(Duration stallAfter) {
    try {
      Member.Builder member = Member.builder(group).zookeeper(zookeeper).watchJvm(false);
      Optional.ofNullable(name).ifPresent(member::name);
      Optional.ofNullable(sessionTimeout).ifPresent(member::sessionTimeout);
      return progressFile == null ? member : member.stallAfter(stallAfter);
    } catch (IllegalArgumentException invalid) {
      throw new UserException(invalid.getMessage() + ".", invalid);
    }
  }

  /**
   * All arguments after the program's name go to the program, with or without {@code --}. Picocli's
   * {@code stopAtPositional} does the same, but takes seconds for 100,000 arguments.
   */
  static final class RemainingArguments implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> arguments, ArgSpec parameter, CommandSpec run) {
      parameter.setValue(List.copyOf(Lists.reverse(arguments)));
      arguments.clear();
    }
  }
}
