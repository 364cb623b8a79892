package io.belfry.server.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.belfry.member.PendingFarewell;
import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.PathNames;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder of farewells that wait for one ensemble, shared by all of a user's runs.
 *
 * <p>Version 1 is a file named {@code *.farewell}, of four lines: the group and the member, as in
 * their node's path; the node's data; and the {@link EndTime}. Further lines are ignored. Runs of
 * different releases share the folder, so a version that this one cannot read needs another suffix.
 */
record FarewellSpool(Path folder) {
  /** {@code json} is the farewell as stored, with any fields that a later release added. */
  record Entry(PendingFarewell pending, String json) {}

  static final int MAX_FILES = 10_000;

  private static final Logger LOG = LoggerFactory.getLogger(FarewellSpool.class);
  private static final String FILE_NAME = "\\d{12}-\\p{Alnum}+\\.farewell";

  /** Touches no file. The default is not in the home folder, which a service often cannot write. */
  static FarewellSpool of(String hosts) {
    String parent = System.getenv().getOrDefault("BELFRY_SPOOL", "");
    String key = System.getProperty("user.name") + "@" + hosts;
    String name = "belfry-" + UUID.nameUUIDFromBytes(key.getBytes(UTF_8));
    return new FarewellSpool(
        Path.of(parent.isEmpty() ? System.getProperty("java.io.tmpdir") : parent, name));
  }

  /** When the folder is full, it drops the oldest clean farewell, or else the oldest of all. */
  Path add(PendingFarewell pending) throws IOException {
    Files.createDirectories(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    List<Path> files = list();
    if (files.size() >= MAX_FILES) {
      Path dropped = files.stream().filter(this::isClean).findFirst().orElse(files.get(0));
      LOG.warn("{} farewells wait in {}, so an old one is dropped", files.size(), folder);
      Files.deleteIfExists(dropped);
    }
    // Files are numbered, not dated, because the clock may step back.
    long last = files.isEmpty() ? 0 : number(files.get(files.size() - 1));
    String data = new String(pending.farewell().toBytes(), UTF_8);
    Path temporary = Files.createTempFile(folder, null, null);
    Files.write(
        temporary,
        List.of(
            PathNames.encode(pending.group()),
            pending.id().farewellName(),
            data,
            EndTime.format(pending.age())));
    String name = String.format(Locale.ROOT, "%012d-%s.farewell", last + 1, pending.id().process());
    return Files.move(temporary, folder.resolve(name), ATOMIC_MOVE);
  }

  /** Oldest first. */
  List<Path> list() throws IOException {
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
          .filter(file -> file.getFileName().toString().matches(FILE_NAME))
          .sorted()
          .toList();
    }
  }

  /** Empty if the file is damaged, as it can be after a power cut. */
  Optional<Entry> read(Path file) throws IOException {
    List<String> lines = new String(Files.readAllBytes(file), UTF_8).lines().toList();
    if (lines.size() < 4) {
      return Optional.empty();
    }
    String group = PathNames.decode(lines.get(0));
    MemberId id = MemberId.parse(lines.get(1));
    long endedNanos = System.nanoTime() - EndTime.age(lines.get(3)).toNanos();
    return Farewell.parse(lines.get(2).getBytes(UTF_8))
        .map(
            farewell ->
                new Entry(new PendingFarewell(group, id, farewell, endedNanos), lines.get(2)));
  }

  /** The file that the one sender of this folder keeps locked. */
  FileChannel openLock() throws IOException {
    return FileChannel.open(folder.resolve("lock"), CREATE, WRITE);
  }

  private boolean isClean(Path file) {
    try {
      return read(file).filter(entry -> entry.pending().farewell().clean()).isPresent();
    } catch (IOException sentMeanwhile) {
      return false;
    }
  }

  private static long number(Path file) {
    return Long.parseLong(file.getFileName().toString().split("-", 2)[0]);
  }
}
