package io.belfry.server.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class RunCommandTest {
  private static final List<String> AWKWARD =
      List.of(
          "--",
          "-",
          "",
          "-h",
          "--name",
          "--name=x",
          "--x",
          "-1",
          "run",
          "\"a b\"",
          "${user.home}",
          "$$",
          "a,b",
          "@file",
          "_NULL_",
          "null");

  @Test
  void theProgramGetsAllThatFollowsItsNameUnchanged() {
    var random = new Random(5);
    for (int round = 0; round < 200; round++) {
      boolean delimited = round % 2 == 0;
      List<String> program = new ArrayList<>(delimited ? List.of() : List.of("sh"));
      random
          .ints(1 + random.nextInt(4), 0, AWKWARD.size())
          .forEach(i -> program.add(AWKWARD.get(i)));
      List<String> typed = new ArrayList<>(List.of("run", "--group", "jobs"));
      typed.addAll(delimited ? List.of("--") : List.of());
      typed.addAll(program);

      assertThat(parse(typed)).as("%s", typed).isEqualTo(program);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--group g --tail 5, --tail needs --url: a member in ZooKeeper holds no secret",
    "--job export, --job needs --url",
    "--group g --timeout PT9S, --timeout needs --url",
    "--url u --group g --zookeeper z, --zookeeper and --url",
    "--url u --group g --session-timeout PT9S, --session-timeout is for ZooKeeper",
    "--url u --job export --name n, --name is for a member",
    "--url u --job export --progress-file f, --progress-file is for a member",
    "--url u --job .., --job must be a name",
    "--url u --group g --timeout PT1S, --timeout must be from 2s to 24h",
    "--url u --group g --tail 0, --tail must be 1 or more",
    "--url u, Missing required option: '--group"
  })
  void optionsThatCannotWorkAreRefused(String options, String message) {
    RunCommand run =
        run(List.of(("run " + options + " true").split(" "))).commandLine().getCommand();

    assertThatThrownBy(run::call).hasMessageStartingWith(message);
  }

  private static List<String> parse(List<String> typed) {
    return run(typed).positionalParameters().get(0).getValue();
  }

  private static CommandSpec run(List<String> typed) {
    return new CommandLine(CommandSpec.create())
        .addSubcommand(RunCommand.class)
        .setExpandAtFiles(false)
        .registerConverter(Duration.class, Duration::parse)
        .parseArgs(typed.toArray(String[]::new))
        .subcommand()
        .commandSpec();
  }
}
