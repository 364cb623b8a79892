package io.belfry.server.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.member.PendingFarewell;
import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.PathNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The farewells that wait for one ensemble.
 *
 * <p>Version 1 is a file named {@code *.farewell}, of four lines: the group and the member, as in
 * their node's path; the node's data; and the {@link EndTime}. Further lines are ignored.
 */
final class FarewellSpool extends Spool {
  /** {@code json} is the farewell as stored, with any fields that a later release added. */
  record Entry(PendingFarewell pending, String json) {}

  FarewellSpool(Path folder) {
    super(folder, "farewell");
  }

  Path add(PendingFarewell pending) throws IOException {
    return write(
        pending.id().process(),
        List.of(
            PathNames.encode(pending.group()),
            pending.id().farewellName(),
            new String(pending.farewell().toBytes(), UTF_8),
            EndTime.format(pending.age())));
  }

  /** Empty if the file is damaged. */
  Optional<Entry> read(Path file) throws IOException {
    List<String> lines = readLines(file);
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

  @Override
  boolean isClean(Path file) throws IOException {
    return read(file).filter(entry -> entry.pending().farewell().clean()).isPresent();
  }
}
