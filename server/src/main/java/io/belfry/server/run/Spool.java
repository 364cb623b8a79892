package io.belfry.server.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.belfry.push.support.Failures;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder of programs' ends that wait for one destination, shared by all of a user's runs. Runs of
 * different releases share it too, so a version that this one cannot read needs another suffix.
 */
abstract sealed class Spool permits FarewellSpool, ReportSpool {
  static final int MAX_FILES = 10_000;

  private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

  private final Path folder;
  private final String suffix;
  private final Pattern fileName;

  Spool(Path folder, String suffix) {
    this.folder = folder;
    this.suffix = suffix;
    fileName = Pattern.compile("\\d{12}-\\p{Alnum}+\\." + suffix);
  }

  /** Touches no file. The default is not in the home folder, which a service often cannot write. */
  static Path folderFor(String destination) {
    String parent = System.getenv().getOrDefault("BELFRY_SPOOL", "");
    String key = System.getProperty("user.name") + "@" + destination;
    String name = "belfry-" + UUID.nameUUIDFromBytes(key.getBytes(UTF_8));
    return Path.of(parent.isEmpty() ? System.getProperty("java.io.tmpdir") : parent, name);
  }

  /** Whether the file tells of an end that pages nobody. */
  abstract boolean isClean(Path file) throws IOException;

  final Path folder() {
    return folder;
  }

  /**
   * When the folder is full, it drops the oldest clean end, or else the oldest of all.
   *
   * @param id letters and digits that no other run uses
   */
  final Path write(String id, List<String> lines) throws IOException {
    Files.createDirectories(folder, permissions("rwx------"));
    List<Path> files = list();
    if (files.size() >= MAX_FILES) {
      Path dropped = files.stream().filter(this::isCleanAndThere).findFirst().orElse(files.get(0));
      LOG.warn("{} ends wait in {}, so an old one is dropped", files.size(), folder);
      Files.deleteIfExists(dropped);
    }
    // Files are numbered, not dated, because the clock may step back.
    long last = files.isEmpty() ? 0 : number(files.get(files.size() - 1));
    Path temporary = Files.write(Files.createTempFile(folder, null, null), lines);
    String name = String.format(Locale.ROOT, "%012d-%s.%s", last + 1, id, suffix);
    return Files.move(temporary, folder.resolve(name), ATOMIC_MOVE);
  }

  /** Oldest first. */
  final List<Path> list() throws IOException {
    if (!Files.exists(folder)) {
      return List.of();
    }
    // Anyone can make this folder in /tmp. Systems without /proc have a temporary folder per user.
    Path self = Path.of("/proc/self");
    if (Files.exists(self)
        && !Files.getOwner(folder, NOFOLLOW_LINKS).equals(Files.getOwner(self))) {
      throw new IOException("another user owns it");
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> fileName.matcher(file.getFileName().toString()).matches())
          .sorted()
          .toList();
    }
  }

  /** The file that the one sender of this folder keeps locked. */
  final FileChannel openLock() throws IOException {
    return openLock("lock");
  }

  final FileChannel openLock(String name) throws IOException {
    return FileChannel.open(folder.resolve(name), Set.of(CREATE, WRITE), permissions("rw-------"));
  }

  /** For the run whose own end this is. */
  static void removeSent(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException failure) {
      LOG.warn("Cannot delete {}, so it is sent again: {}", file, Failures.describe(failure));
    }
  }

  final void warnWaiting(String destination) {
    LOG.warn("The program's end waits in {} until {} is back", folder, destination);
  }

  final void warnNotKept(String destination, IOException failure) {
    LOG.warn(
        "The program's end cannot be kept in {} ({}), so it is lost if run exits before {} is back."
            + " Set BELFRY_SPOOL to a writable folder",
        folder,
        Failures.describe(failure),
        destination);
  }

  /** Any bytes give some lines, since a power cut can damage a file. */
  static List<String> readLines(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8).lines().toList();
  }

  private boolean isCleanAndThere(Path file) {
    try {
      return isClean(file);
    } catch (IOException sentMeanwhile) {
      return false;
    }
  }

  private static FileAttribute<?> permissions(String modes) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(modes));
  }

  private static long number(Path file) {
    return Long.parseLong(file.getFileName().toString().split("-", 2)[0]);
  }
}
