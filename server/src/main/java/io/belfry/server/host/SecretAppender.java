package io.belfry.server.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.IOException;
import java.io.StringReader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Properties;

/** Adds a line to a file of secrets. The rest of it, its permissions and a link to it stay. */
final class SecretAppender {
  private SecretAppender() {}

  /**
   * Processes that start together take turns, so all get the first one's secret. Synchronized,
   * because a file lock keeps out only other processes.
   */
  static synchronized void addIfAbsent(Path secrets, String name, String value) throws IOException {
    Path file = secrets.toRealPath();
    if (readOnly(file)) {
      throw new IOException("it is read-only");
    }
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    // The file itself cannot be the lock, since it is replaced.
    try (var lock = FileChannel.open(Path.of(file + ".lock"), CREATE, WRITE)) {
      lock.lock();
      String text = Files.readString(file, ISO_8859_1);
      var present = new Properties();
      present.load(new StringReader(text));
      if (!present.getProperty(name, "").isBlank()) {
        return;
      }
      try {
        Files.copy(file, draft, COPY_ATTRIBUTES, REPLACE_EXISTING);
        String line = (text.endsWith("\n") ? "" : "\n") + name + "=" + value + "\n";
        Files.writeString(draft, line, APPEND, SYNC);
        Files.move(draft, file, ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    }
  }

  /** A rename would replace a file that its owner has made read-only, and root can write to any. */
  private static boolean readOnly(Path file) throws IOException {
    var posix = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    return !Files.isWritable(file)
        || (posix != null && !posix.readAttributes().permissions().contains(OWNER_WRITE));
  }
}
