package io.belfry.monitor.store;

import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.store.format.RecordType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects that the stored state was wiped, by remembering when its folders were made. A file
 * carries that over a restart of the monitor. Owned by the monitor's thread.
 */
public final class WipeDetector {
  private static final Logger LOG = LoggerFactory.getLogger(WipeDetector.class);
  private static final String PREFIX = "version=1\nfolders=";

  private final @Nullable Path file;
  private final String monitor;
  private @Nullable String remembered;

  public WipeDetector(@Nullable Path file, String monitor) {
    this.file = file;
    this.monitor = monitor;
    if (file != null && Files.exists(file)) {
      try {
        String text = Files.readString(file);
        remembered = text.startsWith(PREFIX) ? text.strip() : null;
      } catch (IOException e) {
        LOG.warn("Cannot read {}: {}", file, e.toString());
      }
    }
  }

  /** Makes the monitor's folders, and tells the leader if they are not the ones it knew. */
  public void check(ZooKeeperSession session) throws KeeperException, InterruptedException {
    for (RecordType<?> type : RecordType.ALL) {
      session.ensurePath(type.folder());
    }
    var found = new StringBuilder(PREFIX);
    session.read(
        List.of(RecordType.ROSTER.folder(), RecordType.INCIDENTS.folder()),
        false,
        node -> found.append(node.stat().getCtime()).append(';'));
    String marker = found.toString();
    if (marker.equals(remembered)) {
      return;
    }
    if (remembered != null) {
      reportLoss(session, monitor);
    }
    remembered = marker;
    if (file != null) {
      try {
        Files.writeString(file, marker + "\n");
      } catch (IOException e) {
        LOG.warn(
            "Cannot write {}, so a wipe may go unnoticed over a restart: {}", file, e.toString());
      }
    }
  }

  static void reportLoss(ZooKeeperSession session, String monitor)
      throws KeeperException, InterruptedException {
    String key = UUID.randomUUID().toString();
    session.create(new LeaderRequest(key, LeaderRequest.Action.REPORT_LOSS, List.of(monitor)));
  }
}
