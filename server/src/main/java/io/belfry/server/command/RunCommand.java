package io.belfry.server.command;

import io.belfry.member.Member;
import io.belfry.server.run.Runner;
import io.belfry.server.support.UserException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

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

  @Parameters(arity = "1..*", paramLabel = "COMMAND", description = "The program and arguments.")
  private List<String> command = List.of();

  /** All arguments after the program's name go to the program, with or without {@code --}. */
  @Spec
  void stopAtTheProgram(CommandSpec spec) {
    spec.parser().stopAtPositional(true);
  }

  @Override
  public Integer call() throws InterruptedException {
    if (stall != null && progressFile == null) {
      throw new UserException(
          "--stall needs --progress-file, a file that the program keeps changing.");
    }
    Duration stallAfter = stall == null ? DEFAULT_STALL : stall;
    return Runner.run(
        new Runner.Options(
            group, name, zookeeper, sessionTimeout, progressFile, stallAfter, linger),
        command);
  }
}
