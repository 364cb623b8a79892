package io.belfry.monitor.observe;

import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.roster.Roster;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.GroupFolder.Access;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.table.Table;
import io.belfry.monitor.store.ZooKeeperSession;
import io.belfry.monitor.store.ZooKeeperSession.Node;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * Polls each group's folder, because ZooKeeper silently drops the events of nodes that a client may
 * not read. It lists a folder only if this leadership has not listed it yet, or if its child count
 * differs from the roster's.
 */
final class FolderScanner {
  private static final String FORBIDDEN =
      "ZooKeeper's ACL does not let Belfry read %s; list a user:password that may under zookeeper.read-auth";

  private final ZooKeeperSession session;
  private final Policy policy;
  private final Table<GroupFolder> stored;
  private final Roster roster;

  /** The keys of the folders that this leadership has listed. */
  private final Set<String> listed = new HashSet<>();

  FolderScanner(ZooKeeperSession session, Policy policy, Table<GroupFolder> stored, Roster roster) {
    this.session = session;
    this.policy = policy;
    this.stored = stored;
    this.roster = roster;
  }

  /**
   * Adds the pattern's folders to the observation.
   *
   * @param upToDate says whether the roster has had every event, so that counts should agree
   */
  void run(FolderPattern pattern, BooleanSupplier upToDate, ObservationBuilder builder)
      throws KeeperException, InterruptedException {
    FolderPattern.Matches matches = pattern.expand(session);
    Map<String, Node> found = new LinkedHashMap<>();
    // Only reading a folder's data checks its ACL on every version of ZooKeeper.
    session.read(
        matches.folders(),
        true,
        node -> {
          if (!node.missing()) {
            found.put(pattern.groupOf(ZKPaths.split(node.path())), node);
          }
        });
    for (Map.Entry<String, Node> entry : found.entrySet()) {
      inspect(pattern, entry.getKey(), entry.getValue(), upToDate, builder);
    }
    Set<String> expected = expected(pattern);
    for (String group : expected) {
      if (matches.complete() && !found.containsKey(group)) {
        builder.addFolder(folder(pattern, group, Access.MISSING, null), true);
      }
    }
    if (!matches.complete()) {
      builder.addFolder(
          unreadable(pattern, pattern.family(), FORBIDDEN.formatted(pattern.text())), false);
    } else if (pattern.expands()) {
      boolean waiting = !pattern.own() && found.isEmpty() && expected.isEmpty();
      Access access = waiting ? Access.MISSING : Access.EXPANDED;
      builder.addFolder(folder(pattern, pattern.family(), access, null), false);
    }
  }

  /** The groups that the configuration names or that were found before. */
  private Set<String> expected(FolderPattern pattern) {
    Set<String> groups = new LinkedHashSet<>();
    for (GroupRule rule : policy.groups()) {
      if (pattern.own() ? rule.path() == null : rule.group().equals(pattern.family())) {
        groups.add(rule.group());
      }
    }
    for (GroupFolder folder : stored.all()) {
      if (folder.pattern().equals(pattern.text())
          && (pattern.own() || MemberRef.family(folder.group()).equals(pattern.family()))) {
        groups.add(folder.group());
      }
    }
    if (pattern.expands()) {
      groups.remove(pattern.family());
    }
    return groups;
  }

  private void inspect(
      FolderPattern pattern,
      String group,
      Node folder,
      BooleanSupplier upToDate,
      ObservationBuilder builder)
      throws KeeperException, InterruptedException {
    int children = folder.stat().getNumChildren();
    int limit = policy.tuning().membersPerGroup();
    GroupFolder watched = folder(pattern, group, Access.WATCHED, null);
    if (children > limit) {
      String note = "it has more members than limits.members-per-group (" + limit + ") allows";
      builder.addFolder(unreadable(pattern, group, note), false);
    } else if (folder.forbidden()
        || !listed.contains(watched.key())
        || stored.get(watched.key()).filter(known -> known.access() == Access.WATCHED).isEmpty()
        || (upToDate.getAsBoolean() && roster.nodesAt(watched) != children)) {
      try {
        list(pattern, watched, folder.path(), builder);
      } catch (KeeperException.NoAuthException hidden) {
        builder.addFolder(unreadable(pattern, group, FORBIDDEN.formatted(pattern.text())), false);
      }
    }
  }

  private void list(
      FolderPattern pattern, GroupFolder watched, String folder, ObservationBuilder builder)
      throws KeeperException, InterruptedException {
    List<String> paths = session.childPaths(folder);
    builder.addFolder(watched, true);
    listed.add(watched.key());
    String note = FORBIDDEN.formatted("some members' nodes, so their deaths show late");
    session.read(
        paths,
        pattern.own(),
        node -> {
          builder.addMember(pattern, node);
          if (node.forbidden()) {
            builder.addFolder(folder(pattern, watched.group(), Access.PARTLY_READABLE, note), true);
          }
        });
  }

  /** Adds a group that is known only from a farewell, because its folder was deleted again. */
  void addIfUnknown(String ownGroup, ObservationBuilder builder) {
    GroupFolder missing = folder(FolderPattern.MEMBERS, ownGroup, Access.MISSING, null);
    if (builder.folder(missing.key()).or(() -> stored.get(missing.key())).isEmpty()) {
      builder.addFolder(missing, false);
    }
  }

  /** Forgets the folders that are no longer stored. */
  void prune() {
    listed.removeIf(key -> stored.get(key).isEmpty());
  }

  private GroupFolder unreadable(FolderPattern pattern, String group, String note) {
    return folder(pattern, group, Access.UNREADABLE, note);
  }

  private GroupFolder folder(
      FolderPattern pattern, String group, Access access, @Nullable String note) {
    return new GroupFolder(
        pattern.text(), group, access, policy.rule(group).minimum(), note, false, null);
  }
}
