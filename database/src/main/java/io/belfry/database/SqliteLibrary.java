package io.belfry.database;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.sqlite.SQLiteJDBCLoader;

/**
 * Loads SQLite's native library. By itself the driver tries only /tmp, which may be mounted noexec,
 * never tries again, and leaves a copy there each time that the process is killed.
 */
final class SqliteLibrary {
  /** No folder would do, or the jar has no library for this platform. */
  static final class NotLoadedException extends IOException {
    private static final long serialVersionUID = 1;

    NotLoadedException(String message) {
      super(message);
    }
  }

  private static boolean loaded;

  private SqliteLibrary() {}

  static synchronized void load(Path folder, Path fallback) throws NotLoadedException {
    if (!loaded && !loadFrom(folder) && !loadFrom(fallback)) {
      throw new NotLoadedException("tried %s and %s".formatted(folder, fallback));
    }
    loaded = true;
  }

  private static boolean loadFrom(Path parent) {
    try {
      Path folder = Files.createTempDirectory(parent, "sqlite");
      try {
        System.setProperty("org.sqlite.tmpdir", folder.toString());
        return SQLiteJDBCLoader.initialize();
      } finally {
        delete(folder);
      }
    } catch (Exception | UnsatisfiedLinkError e) {
      return false;
    }
  }

  /** A library that is loaded no longer needs its file. */
  private static void delete(Path folder) throws IOException {
    List<Path> files;
    try (Stream<Path> listing = Files.list(folder)) {
      files = listing.toList();
    }
    // NFS keeps a file that is in use, so a failure here is no reason to give up.
    files.forEach(file -> file.toFile().delete());
    folder.toFile().delete();
  }
}
