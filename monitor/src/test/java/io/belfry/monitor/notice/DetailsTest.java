package io.belfry.monitor.notice;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DetailsTest {
  @Test
  void belfrysOwnWordsAreTranslatedAndNobodyElses() {
    assertThat(Details.in(Language.ZH, "no heartbeat for 60 s")).isEqualTo("已有 60 秒没有心跳");
    assertThat(Details.in(Language.ZH, "Gateway g$1 does not answer (no answer in time) at h:1"))
        .isEqualTo("网关 g$1 没有响应（响应超时），地址 h:1");
    assertThat(Details.in(Language.ZH, "The pool is empty")).isEqualTo("The pool is empty");
    assertThat(Details.in(Language.EN, "no heartbeat for 60 s")).isEqualTo("no heartbeat for 60 s");
  }

  @Test
  void everyTranslationKeepsItsValues() {
    for (Details.Translation translation : Details.ALL) {
      assertThat(Details.in(Language.ZH, translation.english().replaceAll("\\{\\*?}", "77")))
          .isEqualTo(translation.chinese().replaceAll("\\{\\*?}", "77"));
      assertThat(translation.chinese().split("\\{", -1))
          .hasSameSizeAs(translation.english().split("\\{", -1));
    }
  }

  /** A detail that is reworded where it is made would silently stay English. */
  @Test
  void everyEnglishTextIsStillInTheSource() throws IOException {
    var source = new StringBuilder();
    for (String folder : List.of("member", "http", "database", "monitor", "push", "server")) {
      read(folder + "/src/main/java", source);
    }
    read("clients/python/belfry", source);
    String joined = source.toString().replaceAll("\"\\s*\\+\\s*\"", "");
    List<String> missing =
        Details.ALL.stream()
            .flatMap(
                translation ->
                    Stream.of(translation.english().split("\\{\\*?}| at \\{}| \\(the last", -1)))
            .map(words -> words.replaceAll("^[ ):,]+|[ (:]+$", ""))
            .filter(words -> !joined.contains(words))
            .toList();
    assertThat(missing).isEmpty();
  }

  private static void read(String folder, StringBuilder source) throws IOException {
    try (Stream<Path> files = Files.walk(Repository.root().resolve(folder))) {
      for (Path file : files.filter(path -> path.toString().matches(".*\\.(java|py)")).toList()) {
        source.append(Files.readString(file));
      }
    }
  }
}
