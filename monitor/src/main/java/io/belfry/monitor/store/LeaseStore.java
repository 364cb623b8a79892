package io.belfry.monitor.store;

import static io.belfry.monitor.store.format.RecordType.PROCESSES;
import static io.belfry.monitor.store.format.RecordType.RECEIVERS;
import static io.belfry.monitor.store.format.RecordType.ROSTER;
import static java.util.Objects.requireNonNull;
import static org.apache.zookeeper.CreateMode.PERSISTENT;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.MemberRecord;
import io.belfry.monitor.state.MemberInstance.Phase;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.lease.GeneratedProcess;
import io.belfry.monitor.state.lease.Lease;
import io.belfry.monitor.state.lease.LeaseId;
import io.belfry.monitor.store.ZooKeeperSession.Node;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;

/**
 * Writes the nodes of members over HTTP. Any number of processes may do so for one member at once.
 */
public record LeaseStore(ZooKeeperSession session, int membersPerGroup) {
  private static final RandomGenerator RANDOM = new SecureRandom();
  private static final int ATTEMPTS = 5;

  /** What a write gets when another process has changed the nodes since they were read. */
  private static final Set<Code> RACES = Set.of(Code.NODEEXISTS, Code.NONODE, Code.BADVERSION);

  public enum Outcome {
    STORED,
    /** Nothing was written, because that process has said farewell. */
    ENDED,
    /** Nothing was written, because the group's folder is at its limit. */
    FULL
  }

  @FunctionalInterface
  private interface Write {
    Outcome run() throws KeeperException, InterruptedException;
  }

  /** Makes the member's node exist and hold the record. */
  public Outcome publish(LeaseId id, MemberRecord record)
      throws KeeperException, InterruptedException {
    return retry(() -> tryPublish(id, record.toBytes()));
  }

  private Outcome tryPublish(LeaseId id, byte[] record)
      throws KeeperException, InterruptedException {
    List<Op> ops = new ArrayList<>();
    Node pointer = id.process() == null ? session.node(PROCESSES.path(id.key())) : null;
    MemberId member = (pointer == null ? id.given() : generated(id, pointer)).orElse(null);
    Node node = member == null ? null : session.node(Lease.path(id.group(), member));
    if (node != null && !node.missing()) {
      if (!Arrays.equals(node.data(), record)) {
        session.zooKeeper().setData(node.path(), record, -1);
      }
      return Outcome.STORED;
    }
    if (pointer != null) {
      member = id.generate(RANDOM);
      var next = new GeneratedProcess(id.key(), member.process());
      ops.add(
          pointer.missing()
              ? session.createOp(next, PERSISTENT)
              : Op.setData(
                  pointer.path(), PROCESSES.write(next, null), pointer.stat().getVersion()));
    } else if (ended(id.group(), requireNonNull(member))) {
      return Outcome.ENDED;
    }
    if (!makeRoom(MemberPaths.members(id.group()))) {
      return Outcome.FULL;
    }
    ops.add(session.createOp(Lease.path(id.group(), member), record, PERSISTENT));
    session.zooKeeper().multi(ops);
    return Outcome.STORED;
  }

  /** Stores the farewell and deletes the member's node, both or neither. */
  public Outcome end(LeaseId id, Farewell farewell) throws KeeperException, InterruptedException {
    // This server may lag behind the one that took the member's first heartbeat.
    session.sync();
    return retry(() -> tryEnd(id, farewell));
  }

  private Outcome tryEnd(LeaseId id, Farewell farewell)
      throws KeeperException, InterruptedException {
    List<Op> ops = new ArrayList<>();
    MemberId member = id.given().orElse(null);
    if (member == null) {
      Node pointer = session.node(PROCESSES.path(id.key()));
      member = generated(id, pointer).orElseGet(() -> id.generate(RANDOM));
      if (!pointer.missing()) {
        ops.add(Op.delete(pointer.path(), pointer.stat().getVersion()));
      }
    } else if (ended(id.group(), member)) {
      return Outcome.ENDED;
    }
    if (!makeRoom(MemberPaths.farewells(id.group()))) {
      return Outcome.FULL;
    }
    // Anyone may read the other farewells, but output is for those who may read the monitor's
    // state.
    List<ACL> owners = session.zooKeeper().getACL(RECEIVERS.folder(), null);
    ops.add(
        Op.create(
            MemberPaths.farewell(id.group(), member), farewell.toBytes(), owners, PERSISTENT));
    if (!session.node(Lease.path(id.group(), member)).missing()) {
      ops.add(Op.delete(Lease.path(id.group(), member), -1));
    }
    session.zooKeeper().multi(ops);
    return Outcome.STORED;
  }

  /** Asks for the removal of a lease that has run out, without waiting. */
  public void expire(Lease lease) {
    if (!lease.generated()) {
      session.deleteAsync(lease.path());
      return;
    }
    // Together, because once the node is gone the pointer may belong to the next run.
    session
        .zooKeeper()
        .multi(
            List.of(Op.delete(lease.path(), -1), Op.delete(PROCESSES.path(lease.key()), -1)),
            (code, path, context, results) -> {
              if (code == Code.NONODE.intValue()) {
                session.deleteAsync(lease.path());
              }
            },
            null);
  }

  private static Optional<MemberId> generated(LeaseId id, Node pointer) {
    return PROCESSES.parse(pointer.data()).map(found -> new MemberId(id.member(), found.process()));
  }

  /** In this order, because the leader deletes a farewell only after storing its effect. */
  private boolean ended(String group, MemberId member)
      throws KeeperException, InterruptedException {
    return !session.node(MemberPaths.farewell(group, member)).missing()
        || ROSTER
            .parse(session.data(ROSTER.path(MemberNode.instanceKey(group, member))))
            .filter(known -> known.phase() == Phase.LEFT || known.phase() == Phase.CRASHED)
            .isPresent();
  }

  /** Creates a group's folder if it is missing. False if it may have no more children. */
  private boolean makeRoom(String folder) throws KeeperException, InterruptedException {
    Node node = session.node(folder);
    if (node.missing()) {
      session.ensurePath(ZKPaths.getPathAndNode(folder).getPath());
      session
          .zooKeeper()
          .create(folder, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.CONTAINER);
    }
    return node.stat().getNumChildren() < membersPerGroup;
  }

  private static Outcome retry(Write write) throws KeeperException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        return write.run();
      } catch (KeeperException e) {
        if (attempt == ATTEMPTS || !RACES.contains(e.code())) {
          throw e;
        }
      }
    }
  }
}
