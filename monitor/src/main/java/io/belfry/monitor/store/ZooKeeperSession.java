package io.belfry.monitor.store;

import io.belfry.monitor.state.Row;
import io.belfry.monitor.store.format.RecordType;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Calls on one ZooKeeper session, with no retry: after any failure the monitor reads everything
 * again, because it may have missed events. Safe for several threads.
 */
public final class ZooKeeperSession {
  /** Reads in flight at once. It bounds the memory that their replies take. */
  private static final int WINDOW = 200;

  private static final Duration REPLY_TIMEOUT = Duration.ofMinutes(1);

  /** A node as it was read. If it is missing or its ACL forbids reading, its stat is all zeros. */
  @SuppressWarnings("ArrayRecordComponent") // Nodes are never compared.
  public record Node(String path, Code code, byte @Nullable [] data, Stat stat) {
    private Node(String path, int code, byte @Nullable [] data, @Nullable Stat stat) {
      this(path, Code.get(code), data, stat == null ? new Stat() : stat);
    }

    public boolean missing() {
      return code == Code.NONODE;
    }

    public boolean forbidden() {
      return code == Code.NOAUTH;
    }
  }

  private final CuratorFramework client;
  private final ZooKeeper zooKeeper;

  /** The client's present session. Fails at once if it is not connected. */
  public ZooKeeperSession(CuratorFramework client) throws KeeperException, InterruptedException {
    if (!client.getZookeeperClient().isConnected()) {
      throw new KeeperException.ConnectionLossException();
    }
    this.client = client;
    zooKeeper = curator(() -> client.getZookeeperClient().getZooKeeper());
  }

  ZooKeeper zooKeeper() {
    return zooKeeper;
  }

  public Duration timeout() {
    return Duration.ofMillis(zooKeeper.getSessionTimeout());
  }

  /** Empty if the node is missing. */
  public List<String> children(String path) throws KeeperException, InterruptedException {
    try {
      return zooKeeper.getChildren(path, false);
    } catch (KeeperException.NoNodeException missing) {
      return List.of();
    }
  }

  public int childCount(String path) throws KeeperException, InterruptedException {
    return node(path).stat().getNumChildren();
  }

  public List<String> childPaths(String path) throws KeeperException, InterruptedException {
    return children(path).stream().map(child -> ZKPaths.makePath(path, child)).toList();
  }

  /** Null if the node is missing or its ACL forbids reading. */
  public byte @Nullable [] data(String path) throws KeeperException, InterruptedException {
    return node(path).data();
  }

  Node node(String path) throws KeeperException, InterruptedException {
    return checked(readAsync(path, true));
  }

  /**
   * Reads many nodes at the cost of few round trips. When it returns, watchers have had every event
   * from before the last read, since replies and events come in order on one thread.
   */
  public void read(Collection<String> paths, boolean withData, Consumer<Node> reader)
      throws KeeperException, InterruptedException {
    Deque<CompletableFuture<Node>> replies = new ArrayDeque<>();
    Iterator<String> remaining = paths.iterator();
    while (remaining.hasNext() || !replies.isEmpty()) {
      while (remaining.hasNext() && replies.size() < WINDOW) {
        replies.add(readAsync(remaining.next(), withData));
      }
      reader.accept(checked(replies.remove()));
    }
  }

  private static Node checked(CompletableFuture<Node> reply)
      throws KeeperException, InterruptedException {
    Node node = waitFor(reply, REPLY_TIMEOUT);
    if (node.code != Code.OK && !node.missing() && !node.forbidden()) {
      throw KeeperException.create(node.code);
    }
    return node;
  }

  private CompletableFuture<Node> readAsync(String path, boolean withData) {
    var reply = new CompletableFuture<Node>();
    if (withData) {
      zooKeeper.getData(
          path,
          false,
          (rc, p, c, data, stat) -> reply.complete(new Node(path, rc, data, stat)),
          null);
    } else {
      zooKeeper.exists(
          path, false, (rc, p, c, stat) -> reply.complete(new Node(path, rc, null, stat)), null);
    }
    return reply;
  }

  /** Waits until watchers have had the events of everything that was written so far. */
  public void sync() throws KeeperException, InterruptedException {
    sync(REPLY_TIMEOUT);
  }

  public void sync(Duration timeout) throws KeeperException, InterruptedException {
    var reply = new CompletableFuture<Code>();
    zooKeeper.sync("/", (rc, path, context) -> reply.complete(Code.get(rc)), null);
    Code code = waitFor(reply, timeout);
    if (code != Code.OK) {
      throw KeeperException.create(code);
    }
  }

  /** Makes a folder and its parents, with the ACLs that the client gives each. */
  public void ensurePath(String path) throws KeeperException, InterruptedException {
    try {
      if (zooKeeper.exists(path, false) == null) {
        curator(() -> client.create().creatingParentsIfNeeded().forPath(path, new byte[0]));
      }
    } catch (KeeperException.NodeExistsException race) {
      // Another process created it first.
    }
  }

  /** Creates a record that any process may create, without the leader's fence. */
  public void create(Row row) throws KeeperException, InterruptedException {
    zooKeeper.multi(List.of(createOp(row, CreateMode.PERSISTENT)));
  }

  /** Creates a record that goes with this session. */
  public void createEphemeral(Row row) throws KeeperException, InterruptedException {
    zooKeeper.multi(List.of(createOp(row, CreateMode.EPHEMERAL)));
  }

  /** Replaces a record that this process has created. */
  public void replace(Row row) throws KeeperException, InterruptedException {
    RecordType<?> type = RecordType.of(row);
    zooKeeper.setData(type.path(row.key()), type.write(row, null), -1);
  }

  /** The operation that creates a record. Its folder is made at once, if it is missing. */
  Op createOp(Row row, CreateMode mode) throws KeeperException, InterruptedException {
    RecordType<?> type = RecordType.of(row);
    ensurePath(type.folder());
    return createOp(type.path(row.key()), type.write(row, null), mode);
  }

  /** The operation that creates a node with the ACL that the client gives it. */
  Op createOp(String path, byte[] data, CreateMode mode)
      throws KeeperException, InterruptedException {
    return curator(() -> client.transactionOp().create().withMode(mode).forPath(path, data).get());
  }

  /** Asks for a node's removal without waiting. Later calls on this session see the outcome. */
  public void deleteAsync(String path) {
    zooKeeper.delete(path, -1, (rc, p, context) -> {}, null);
  }

  private static <T> T waitFor(CompletableFuture<T> reply, Duration timeout)
      throws KeeperException, InterruptedException {
    try {
      return reply.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw withCause(new KeeperException.OperationTimeoutException(), e);
    }
  }

  private static <T> T curator(Callable<T> call) throws KeeperException, InterruptedException {
    try {
      return call.call();
    } catch (KeeperException | InterruptedException e) {
      throw e;
    } catch (Exception e) {
      throw withCause(new KeeperException.ConnectionLossException(), e);
    }
  }

  private static KeeperException withCause(KeeperException failure, Exception cause) {
    failure.initCause(cause);
    return failure;
  }
}
