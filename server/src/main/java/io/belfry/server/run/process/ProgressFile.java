package io.belfry.server.run.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Takes any change to a file's time or size as progress. The time is only compared with itself, so
 * it may come from a file server's clock. Owned by the thread that {@link #watch} starts.
 */
public final class ProgressFile {
  private record FileState(FileTime modified, long size) {}

  private final Path file;
  private @Nullable FileState last;

  public ProgressFile(Path file) {
    this.file = file;
  }

  /** Polls on a thread of its own, so that a hung mount is a stall and blocks nothing else. */
  public void watch(Duration stall, Runnable onProgress) {
    long pauseMs = Math.max(1, Math.min(1000, stall.toMillis() / 10));
    ConditionPoller.start("progress-file", Duration.ofMillis(pauseMs), this::changed, onProgress);
  }

  /** A file that is missing or cannot be read shows no progress. */
  boolean changed() {
    try {
      BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
      FileState before = last;
      last = new FileState(now.lastModifiedTime(), now.size());
      return !last.equals(before);
    } catch (IOException unreadable) {
      return false;
    }
  }
}
