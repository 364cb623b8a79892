package io.belfry.bench.chaos.cluster;

import io.belfry.bench.chaos.history.Event.Left;
import io.belfry.bench.chaos.history.Event.Lost;
import io.belfry.bench.chaos.history.Event.Registered;
import io.belfry.bench.chaos.history.Recorder;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.curator.utils.ZKPaths;
import org.apache.jute.Record;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.server.persistence.TxnLog.TxnIterator;
import org.apache.zookeeper.txn.CloseSessionTxn;
import org.apache.zookeeper.txn.CreateTxn;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads from ZooKeeper's transaction logs who held a session, and when. A watcher would not do: it
 * is blind in the very outages that matter.
 */
final class TransactionLog {
  private record Transaction(TxnHeader header, @Nullable Record body) {}

  private record Life(String member, String id) {}

  private final Recorder recorder;
  private final Map<String, Life> nodes = new HashMap<>();
  private final Set<Life> ended = new HashSet<>();

  private TransactionLog(Recorder recorder) {
    this.recorder = recorder;
  }

  /** Call it once the servers have stopped. */
  static void replay(List<Path> dataFolders, Recorder recorder) throws IOException {
    // Only what two of the three logs hold took effect. A leader that thaws after its successor's
    // election writes the end of every session into its own.
    Set<Long> logged = new HashSet<>();
    Map<Long, Transaction> committed = new TreeMap<>();
    for (Path data : dataFolders) {
      try (var log = new FileTxnLog(data.resolve("version-2").toFile());
          TxnIterator next = log.read(0)) {
        for (boolean more = next.getHeader() != null; more; more = next.next()) {
          TxnHeader header = next.getHeader();
          if (!logged.add(header.getZxid())) {
            committed.put(header.getZxid(), new Transaction(header, next.getTxn()));
          }
        }
      }
    }
    committed.values().forEach(new TransactionLog(recorder)::apply);
  }

  private void apply(Transaction transaction) {
    Instant at = Instant.ofEpochMilli(transaction.header().getTime());
    if (transaction.body() instanceof CreateTxn create) {
      created(create, transaction.header().getZxid(), at);
    } else if (transaction.body() instanceof DeleteTxn delete) {
      nodes.remove(delete.getPath());
    } else if (transaction.body() instanceof CloseSessionTxn close) {
      for (String path : close.getPaths2Delete()) {
        Life life = nodes.remove(path);
        if (life != null && !nodes.containsValue(life) && !ended.contains(life)) {
          recorder.add(new Lost(at, life.member(), life.id()));
        }
      }
    }
  }

  private void created(CreateTxn node, long zxid, Instant at) {
    List<String> path = ZKPaths.split(node.getPath());
    if (node.getPath().startsWith(ForeignWorker.PATH + "/")) {
      register(node, new Life(String.join("/", path), Long.toHexString(zxid)), true, at);
    } else if (path.size() == 4) {
      MemberId id = MemberId.parse(path.get(3));
      var life = new Life(path.get(2) + "/" + id.name(), id.process());
      if (node.getPath().startsWith(MemberPaths.MEMBERS)) {
        register(node, life, false, at);
      } else if (node.getPath().startsWith(MemberPaths.FAREWELLS) && ended.add(life)) {
        JsonNode farewell = JsonMapper.shared().readTree(node.getData());
        // The alert for a late farewell is dated back to the true end.
        Instant end = at.minusMillis(farewell.path("ageMs").asLong(0));
        recorder.add(
            farewell.path("clean").asBoolean()
                ? new Left(at, life.member(), life.id())
                : new Lost(end, life.member(), life.id()));
      }
    }
  }

  private void register(CreateTxn node, Life life, boolean foreign, Instant at) {
    nodes.put(node.getPath(), life);
    recorder.add(new Registered(at, life.member(), life.id(), foreign));
  }
}
