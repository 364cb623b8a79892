package io.belfry.server.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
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

  private static List<String> parse(List<String> typed) {
    return new CommandLine(CommandSpec.create())
        .addSubcommand(RunCommand.class)
        .setExpandAtFiles(false)
        .registerConverter(Duration.class, Duration::parse)
        .parseArgs(typed.toArray(String[]::new))
        .subcommand()
        .commandSpec()
        .positionalParameters()
        .get(0)
        .getValue();
  }
}
