package io.belfry.system.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Child;
import io.belfry.testkit.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;

/** PyPI's cronsim, which Healthchecks uses, in the virtual environment that ./test makes. */
final class Cronsim {
  record Query(String expression, ZoneId zone, Instant after) {}

  private Cronsim() {}

  /** The next run for each query. */
  static List<Instant> ask(List<Query> queries, Path folder) throws IOException {
    Path file =
        Files.write(
            folder.resolve("queries.tsv"),
            queries.stream()
                .map(q -> q.expression() + "\t" + q.zone() + "\t" + q.after().getEpochSecond())
                .toList());
    Path root = Repository.root();
    Path script = root.resolve("system-tests/src/test/resources/schedule/next_run.py");
    try (var python =
        Child.start(
            root.resolve(".venv/bin/python").toString(), script.toString(), file.toString())) {
      assertThat(python.exitStatus()).as(python.stderr()).isZero();
      List<Instant> runs =
          python.stdout().lines().map(line -> Instant.ofEpochSecond(Long.parseLong(line))).toList();
      assertThat(runs).hasSameSizeAs(queries);
      return runs;
    }
  }
}
