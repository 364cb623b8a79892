package io.belfry.monitor.observe;

import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.PathNames;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.store.ZooKeeperSession;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * A path, perhaps with {@code *} for some segments, whose matches are folders of members.
 *
 * @param group the configured group; absent for Belfry's own folders, each named after its group
 */
record FolderPattern(String text, List<String> segments, @Nullable String group) {
  private static final String ANY = "*";

  static final FolderPattern MEMBERS = new FolderPattern(GroupFolder.OWN, null);
  static final FolderPattern FAREWELLS = new FolderPattern(MemberPaths.FAREWELLS + "/" + ANY, null);

  /**
   * The folders that may match; some may not exist.
   *
   * @param complete false if an ACL hid some
   */
  record Matches(List<String> folders, boolean complete) {}

  FolderPattern(String text, @Nullable String group) {
    this(text, ZKPaths.split(text), group);
  }

  boolean own() {
    return group == null;
  }

  boolean expands() {
    return segments.contains(ANY);
  }

  /** The part before the first {@code *}. */
  String root() {
    return "/" + String.join("/", segments.stream().takeWhile(s -> !s.equals(ANY)).toList());
  }

  /** The name that stands for all of its matches. */
  String family() {
    return group == null ? root() : group;
  }

  /** Whether the path is a child of a matching folder. */
  boolean matchesMember(List<String> path) {
    return path.size() == segments.size() + 1 && matchesPrefix(path.subList(0, segments.size()));
  }

  /** Whether the path is a matching folder, or an ancestor of one. */
  boolean matchesPrefix(List<String> path) {
    return path.size() <= segments.size()
        && IntStream.range(0, path.size())
            .allMatch(i -> segments.get(i).equals(ANY) || segments.get(i).equals(path.get(i)));
  }

  /** The group of a matching folder, or of one of its children. */
  String groupOf(List<String> path) {
    if (group == null) {
      return PathNames.decode(path.get(segments.size() - 1));
    }
    var name = new StringBuilder(group);
    for (int i = 0; i < segments.size(); i++) {
      if (segments.get(i).equals(ANY)) {
        String raw = path.get(i);
        String shown = ForeignNames.displayName(raw);
        // Two folders must not become one group for differing only in what is not shown.
        name.append(MemberRef.MATCH_SEPARATOR)
            .append(shown.equals(raw) ? raw : shown + "~" + HashedKeys.of(raw).substring(0, 6));
      }
    }
    return name.toString();
  }

  Matches expand(ZooKeeperSession session) throws KeeperException, InterruptedException {
    List<String> paths = List.of("/");
    boolean complete = true;
    for (String segment : segments) {
      List<String> deeper = new ArrayList<>();
      for (String path : paths) {
        try {
          for (String child : segment.equals(ANY) ? session.children(path) : List.of(segment)) {
            deeper.add(ZKPaths.makePath(path, child));
          }
        } catch (KeeperException.NoAuthException hidden) {
          complete = false;
        }
      }
      paths = deeper;
    }
    return new Matches(paths, complete);
  }
}
