package io.belfry.server.run.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgressFileTest {
  @Test
  void anyChangeOfTimeOrSizeIsProgressAndAMissingFileIsNot(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("items.jsonl");
    var progress = new ProgressFile(file);
    assertThat(progress.changed()).as("not there yet").isFalse();

    Files.createFile(file);
    assertThat(progress.changed()).as("created").isTrue();
    assertThat(progress.changed()).as("left alone").isFalse();

    FileTime longAgo = FileTime.fromMillis(1000);
    Files.setLastModifiedTime(file, longAgo);
    assertThat(progress.changed()).as("touched by a clock that is behind").isTrue();

    Files.setLastModifiedTime(Files.writeString(file, "more"), longAgo);
    assertThat(progress.changed()).as("grown within one tick of a coarse clock").isTrue();

    Files.delete(file);
    assertThat(progress.changed()).as("deleted").isFalse();
  }
}
