package io.belfry.monitor.observe;

import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.engine.AlertEngine;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.GroupFolder.Access;
import io.belfry.monitor.state.MemberRef;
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
 * Looks at each group's folder, for what no event tells: ZooKeeper drops the events of nodes that a
 * client may not read without a word. It lists a folder only if it is new to this term, or differs
 * from what the roster expects.
 */
final class FolderScanner {
  private static final String FORBIDDEN =
      "ZooKeeper's ACL does not let Belfry read %s; list a user:password that may under zookeeper.read-auth";

  private final ZooKeeperSession session;
  private final Policy policy;
  private final AlertEngine watchman;

  /** The keys of the places that have been listed in this term. */
  private final Set<String> current = new HashSet<>();

  FolderScanner(ZooKeeperSession session, Policy policy, AlertEngine watchman) {
    this.session = session;
    this.policy = policy;
    this.watchman = watchman;
  }

  /**
   * Adds the source's places to the findings.
   *
   * @param settled says whether the roster has had every event, so that counts should agree
   */
  void run(FolderPattern source, BooleanSupplier settled, ObservationBuilder findings)
      throws KeeperException, InterruptedException {
    FolderPattern.Matches matches = source.expand(session);
    Map<String, Node> folders = new LinkedHashMap<>();
    // Only reading a folder's data checks its ACL on every version of ZooKeeper.
    session.read(
        matches.folders(),
        true,
        node -> {
          if (!node.missing()) {
            folders.put(source.group(ZKPaths.split(node.path())), node);
          }
        });
    for (Map.Entry<String, Node> folder : folders.entrySet()) {
      inspect(source, folder.getKey(), folder.getValue(), settled, findings);
    }
    Set<String> expected = expected(source);
    for (String group : expected) {
      if (matches.complete() && !folders.containsKey(group)) {
        findings.place(place(source, group, Access.MISSING, null), true);
      }
    }
    if (!matches.complete()) {
      findings.place(
          unreadable(source, source.family(), FORBIDDEN.formatted(source.pattern())), false);
    } else if (source.expands()) {
      boolean waiting = !source.own() && folders.isEmpty() && expected.isEmpty();
      Access access = waiting ? Access.MISSING : Access.EXPANDED;
      findings.place(place(source, source.family(), access, null), false);
    }
  }

  /** The groups that the configuration names or that were found before. */
  private Set<String> expected(FolderPattern source) {
    Set<String> groups = new LinkedHashSet<>();
    for (GroupRule rule : policy.groups()) {
      if (source.own() ? rule.path() == null : rule.group().equals(source.family())) {
        groups.add(rule.group());
      }
    }
    for (GroupFolder place : watchman.places()) {
      if (place.source().equals(source.pattern())
          && (source.own() || MemberRef.family(place.group()).equals(source.family()))) {
        groups.add(place.group());
      }
    }
    if (source.expands()) {
      groups.remove(source.family());
    }
    return groups;
  }

  private void inspect(
      FolderPattern source,
      String group,
      Node folder,
      BooleanSupplier settled,
      ObservationBuilder findings)
      throws KeeperException, InterruptedException {
    int children = folder.stat().getNumChildren();
    int limit = policy.tuning().membersPerGroup();
    GroupFolder watched = place(source, group, Access.WATCHED, null);
    if (children > limit) {
      String note = "it has more members than limits.members-per-group (" + limit + ") allows";
      findings.place(unreadable(source, group, note), false);
    } else if (folder.forbidden()
        || !current.contains(watched.key())
        || watchman.place(watched.key()).filter(known -> known.access() == Access.WATCHED).isEmpty()
        || (settled.getAsBoolean() && watchman.nodesAt(watched) != children)) {
      try {
        list(source, watched, folder.path(), findings);
      } catch (KeeperException.NoAuthException hidden) {
        findings.place(unreadable(source, group, FORBIDDEN.formatted(source.pattern())), false);
      }
    }
  }

  private void list(
      FolderPattern source, GroupFolder watched, String folder, ObservationBuilder findings)
      throws KeeperException, InterruptedException {
    List<String> paths = session.childPaths(folder);
    findings.place(watched, true);
    current.add(watched.key());
    String note = FORBIDDEN.formatted("some members' nodes, so their deaths show late");
    session.read(
        paths,
        source.own(),
        node -> {
          findings.member(source, node);
          if (node.forbidden()) {
            findings.place(place(source, watched.group(), Access.PARTLY_READABLE, note), true);
          }
        });
  }

  /** Gives a place to a group that is known only by a farewell, as its folder has gone again. */
  void addIfUnknown(String ownGroup, ObservationBuilder findings) {
    GroupFolder missing = place(FolderPattern.MEMBERS, ownGroup, Access.MISSING, null);
    if (findings.place(missing.key()).or(() -> watchman.place(missing.key())).isEmpty()) {
      findings.place(missing, false);
    }
  }

  /** Lets go of the places that are no longer kept. */
  void tidy() {
    current.removeIf(key -> watchman.place(key).isEmpty());
  }

  private GroupFolder unreadable(FolderPattern source, String group, String note) {
    return place(source, group, Access.UNREADABLE, note);
  }

  private GroupFolder place(
      FolderPattern source, String group, Access access, @Nullable String note) {
    return new GroupFolder(source.pattern(), group, access, policy.rule(group).minimum(), note);
  }
}
