package io.belfry.server.zookeeper;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.framework.api.transaction.TransactionOp;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;

/**
 * The ACL of each node. Workers hold no secret, so their folders are open, as is any watched path
 * that Belfry creates. The monitor's state quotes channels' replies and operators' words, so even
 * reading it needs {@code zookeeper.auth}. All else under {@code /belfry} is readable by anyone and
 * writable only with that. This includes {@code /belfry}, as deleting is a right on the parent.
 */
final class AclPolicy implements ACLProvider {
  static final String ROOT = "/belfry";
  private static final String MONITOR = ROOT + "/monitor";
  private static final List<String> PROTECTED = List.of(MONITOR, ROOT + "/gateways");
  private static final List<String> OPEN = List.of(ROOT + "/members", ROOT + "/farewells");

  private final List<ACL> owners;

  /** For a session that holds only Belfry's own credentials: each of them gets every right. */
  AclPolicy() {
    this(ZooDefs.Ids.CREATOR_ALL_ACL);
  }

  private AclPolicy(List<ACL> owners) {
    // ZooKeeper asks the list whether it contains null, which List.of refuses to answer.
    this.owners = new ArrayList<>(owners);
  }

  /**
   * For a session that also holds another system's credential, which must get no right here. The
   * client has only Belfry's own and has just secured the folders, so their ACL lists the right
   * digests, whatever the server's algorithm.
   */
  static AclPolicy withOwnersOf(CuratorFramework client) throws Exception {
    return new AclPolicy(client.getACL().forPath(MONITOR));
  }

  @Override
  public List<ACL> getDefaultAcl() {
    List<ACL> acl = new ArrayList<>(owners);
    acl.addAll(ZooDefs.Ids.READ_ACL_UNSAFE);
    return acl;
  }

  @Override
  public List<ACL> getAclForPath(String path) {
    if (within(path, MONITOR)) {
      return owners;
    }
    boolean isProtected = within(path, ROOT) && OPEN.stream().noneMatch(open -> within(path, open));
    return isProtected ? getDefaultAcl() : ZooDefs.Ids.OPEN_ACL_UNSAFE;
  }

  /**
   * Creates Belfry's folders and sets their ACLs. A worker that started first leaves the root open.
   */
  void secureFolders(CuratorFramework client) throws Exception {
    create(client, ROOT);
    client.setACL().withACL(getDefaultAcl()).forPath(ROOT);
    for (String path : OPEN) {
      create(client, path);
    }
    for (String path : PROTECTED) {
      create(client, path);
      if (client.getACL().forPath(path).stream().anyMatch(AclPolicy::letsAnyoneWrite)) {
        // Belfry never leaves it open, so somebody else wrote what it holds.
        client.delete().quietly().deletingChildrenIfNeeded().forPath(path);
        create(client, path);
      }
      client.setACL().withACL(getAclForPath(path)).forPath(path);
    }
  }

  /**
   * Gives every stored node the ACL that it would get if it were made now. That takes the rights of
   * a former credential away, and closes what an earlier release left readable.
   */
  void updateAllAcls(CuratorFramework client) throws Exception {
    for (String child : client.getChildren().forPath(ROOT)) {
      String path = ZKPaths.makePath(ROOT, child);
      if (!OPEN.contains(path)) {
        // These two have our ACLs already, in the form in which the server stores them.
        String model = path.equals(MONITOR) ? MONITOR : ROOT;
        updateAcls(client, path, Set.copyOf(client.getACL().forPath(model)));
      }
    }
  }

  private void updateAcls(CuratorFramework client, String path, Set<ACL> expected)
      throws Exception {
    try {
      if (!expected.equals(Set.copyOf(client.getACL().forPath(path)))) {
        client.setACL().withACL(getAclForPath(path)).forPath(path);
      }
      for (String child : client.getChildren().forPath(path)) {
        updateAcls(client, ZKPaths.makePath(path, child), expected);
      }
    } catch (KeeperException.NoNodeException deletedMeanwhile) {
      // It needs no ACL any more.
    }
  }

  /** Fails as {@link #secureFolders} would if a right is missing, and changes nothing. */
  void checkRights(CuratorFramework client) throws Exception {
    // No node has this version, so the write always fails. The error shows if it was allowed.
    int impossibleVersion = Integer.MAX_VALUE;
    try {
      if (client.checkExists().forPath(ROOT) == null) {
        TransactionOp op = client.transactionOp();
        client
            .transaction()
            .forOperations(
                op.create().forPath(ROOT, new byte[0]),
                op.check().withVersion(impossibleVersion).forPath(ROOT));
      } else {
        client.setACL().withVersion(impossibleVersion).withACL(getDefaultAcl()).forPath(ROOT);
      }
    } catch (KeeperException.BadVersionException allowed) {
      // The credentials have the rights.
    }
  }

  private static void create(CuratorFramework client, String path) throws Exception {
    try {
      client.create().forPath(path, new byte[0]);
    } catch (KeeperException.NodeExistsException madeEarlier) {
      // The caller sets its ACL.
    }
  }

  private static boolean letsAnyoneWrite(ACL acl) {
    return acl.getId().equals(ZooDefs.Ids.ANYONE_ID_UNSAFE) && acl.getPerms() != ZooDefs.Perms.READ;
  }

  private static boolean within(String path, String folder) {
    return path.equals(folder) || path.startsWith(folder + "/");
  }
}
