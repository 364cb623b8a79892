package io.belfry.monitor.store;

import io.belfry.monitor.state.Row;
import io.belfry.monitor.state.table.Journal.Change;
import io.belfry.monitor.state.table.LeaderState;
import io.belfry.monitor.store.format.RecordType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the leader's state, and stores its changes in bounded batches behind a fence. */
public final class StateStore {
  private static final Logger LOG = LoggerFactory.getLogger(StateStore.class);

  /** A batch ends with the unit that passes this, well under ZooKeeper's 1 MB for a request. */
  private static final int BATCH_BYTES = 128 << 10;

  private static final int OPERATION_BYTES = 200;

  private final ZooKeeperSession session;
  private final String fence;

  /** By path, the data of the loaded records that may have fields unknown to this release. */
  private final Map<String, byte[]> withUnknownFields = new HashMap<>();

  /** Writes fail once the node {@code fence} is gone, as it is before another monitor leads. */
  public StateStore(ZooKeeperSession session, String fence) {
    this.session = session;
    this.fence = fence;
  }

  /** Removes any damaged record, and requests a {@code state-lost} alert for this monitor. */
  public LeaderState load(String monitor) throws KeeperException, InterruptedException {
    // This server may lag behind the one that took the former leader's last write.
    session.sync();
    List<Row> rows = new ArrayList<>();
    List<String> damaged = new ArrayList<>();
    for (RecordType<?> type : RecordType.LEADER_STATE) {
      session.read(
          session.childPaths(type.folder()),
          true,
          node -> {
            Row row = type.parse(node.data()).orElse(null);
            if (row == null || !node.path().equals(type.path(row.key()))) {
              damaged.add(node.path());
              return;
            }
            rows.add(row);
            if (!Arrays.equals(node.data(), type.write(row, null))) {
              withUnknownFields.put(node.path(), node.data());
            }
          });
    }
    if (!damaged.isEmpty()) {
      LOG.error("Removing {} damaged records, such as {}", damaged.size(), damaged.get(0));
      WipeDetector.reportLoss(session, monitor);
      for (String path : damaged) {
        commit(List.of(Op.delete(path, -1)));
      }
    }
    return LeaderState.of(rows);
  }

  public void store(List<List<Change>> units) throws KeeperException, InterruptedException {
    List<Op> batch = new ArrayList<>();
    int bytes = 0;
    for (List<Change> unit : units) {
      for (Change change : unit) {
        RecordType<?> type = RecordType.of(change.row());
        String path = type.path(change.row().key());
        bytes += OPERATION_BYTES;
        if (change.after() == null) {
          batch.add(Op.delete(path, -1));
          withUnknownFields.remove(path);
          continue;
        }
        // Another process created the silence, so it was not loaded here.
        byte[] previous =
            type.equals(RecordType.SILENCES) ? session.data(path) : withUnknownFields.get(path);
        byte[] data = type.write(change.after(), previous);
        withUnknownFields.replace(path, data);
        bytes += data.length;
        batch.add(
            change.before() == null
                ? session.createOp(path, data, CreateMode.PERSISTENT)
                : Op.setData(path, data, -1));
      }
      if (bytes >= BATCH_BYTES) {
        commit(batch);
        batch.clear();
        bytes = 0;
      }
    }
    if (!batch.isEmpty()) {
      commit(batch);
    }
  }

  /** Fails unless this monitor still leads. */
  public void confirm() throws KeeperException, InterruptedException {
    commit(List.of());
  }

  private void commit(List<Op> batch) throws KeeperException, InterruptedException {
    List<Op> fenced = Stream.concat(Stream.of(Op.check(fence, -1)), batch.stream()).toList();
    session.zooKeeper().multi(fenced);
  }
}
