package io.belfry.server.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.monitor.decide.GroupRule;
import io.belfry.server.config.ConfigFile;
import io.belfry.server.support.UserException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GroupRulesTest {
  @TempDir Path folder;

  private List<GroupRule> read(String entries, String... paths) throws IOException {
    Path file = Files.writeString(folder.resolve("belfry.yaml"), "watch: [" + entries + "]");
    return GroupRules.read(ConfigFile.load(file), List.of(paths));
  }

  @Test
  void readsEntriesAndNamesGroupsAfterTheirPaths() throws IOException {
    assertThat(
            read(
                "{group: 爬虫, path: /ispider/, minimum: 3}, {group: 42, grace: 60s, deaths: no}",
                "/ispider",
                "/dubbo/*/providers"))
        .containsExactly(
            new GroupRule("爬虫", "/ispider", 3, Duration.ZERO, true, false, false),
            new GroupRule("42", null, 0, Duration.ofMinutes(1), false, false, false),
            GroupRule.plain("dubbo-providers", "/dubbo/*/providers"));
  }

  @Test
  void readsPoolAndAlways() throws IOException {
    assertThat(read("{group: a, pool: true}, {group: b, always: Yes}"))
        .containsExactly(
            new GroupRule("a", null, 0, Duration.ZERO, true, true, false),
            new GroupRule("b", null, 0, Duration.ZERO, true, false, true));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {group: a, path: ispider}                    | starts with /
          {group: a, path: /}                          | must name the folder
          {group: a, path: /spider-*}                  | whole segment
          {group: a, path: /belfry/members/a}          | found without a path
          {group: a/b, path: /x}                       | plain name
          {minimum: 3}                                 | watch[0].group
          {group: a, always: true, deaths: false}      | would report nothing
          {group: a, path: /x}, {group: a}             | given twice
          {group: a, path: /x}, {group: b, path: /x}   | watched twice
          """)
  void anErrorIsAnsweredWithItsFix(String entries, String answer) {
    assertThatThrownBy(() -> read(entries))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(answer);
  }

  @Test
  void aWrongWatchOptionIsNamed() {
    assertThatThrownBy(() -> read("", "ispider")).hasMessageStartingWith("--watch must be");
    assertThatThrownBy(() -> read("{group: x, path: /y}", "/x"))
        .hasMessageContaining("there is already");
  }
}
