package io.belfry.monitor.state;

import io.belfry.member.format.MemberPaths;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder whose children are a group's members. A group has two when Belfry's own members join one
 * that also has a configured path.
 *
 * @param source the configured path, which may hold {@code *}, or {@link #OWN}
 * @param note why it cannot be read
 * @param uncovered whether none of the leader's channels would hear of a death in the group. It is
 *     stored because other processes may have other channels
 */
public record GroupFolder(
    String source,
    String group,
    Access access,
    int minimum,
    @Nullable String note,
    boolean uncovered)
    implements Row {

  /** The source of the groups of Belfry's own members. */
  public static final String OWN = MemberPaths.MEMBERS + "/*";

  /** How much of the folder the monitor sees. */
  public enum Access {
    WATCHED,
    MISSING,
    /** It can be listed, but ZooKeeper sends no events for some children, so it is polled. */
    PARTLY_READABLE,
    /** Its members stay as they were last seen. */
    UNREADABLE,
    /**
     * It is no group, but stands for a path with {@code *} whose matches are places of their own.
     */
    EXPANDED
  }

  public GroupFolder {
    Stream.of(source, group, access).forEach(Objects::requireNonNull);
  }

  /** A place as it was observed, before the leader has compared it with its channels. */
  public GroupFolder(
      String source, String group, Access access, int minimum, @Nullable String note) {
    this(source, group, access, minimum, note, false);
  }

  public GroupFolder withUncovered(boolean uncovered) {
    return new GroupFolder(source, group, access, minimum, note, uncovered);
  }

  public static String key(String source, String group) {
    return HashedKeys.of(source, group);
  }

  @Override
  public String key() {
    return key(source, group);
  }

  public boolean troubled() {
    return access == Access.UNREADABLE || access == Access.PARTLY_READABLE;
  }

  /** Whether it was found by a {@code *} and has gone since, so that {@code forget} may drop it. */
  public boolean vanishedMatch() {
    return access == Access.MISSING
        && !source.equals(OWN)
        && !MemberRef.family(group).equals(group);
  }
}
