package io.belfry.monitor.state;

import io.belfry.member.format.MemberPaths;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder whose children are a group's members. A group has two when Belfry's own members join one
 * that also has a configured path.
 *
 * @param pattern the configured path, which may hold {@code *}, or {@link #OWN}
 * @param note why it cannot be read
 * @param uncovered whether none of the leader's channels would be alerted to a death in the group.
 *     It is stored because other processes may have other channels
 * @param runbook the leader's, stored for the same reason
 */
public record GroupFolder(
    String pattern,
    String group,
    Access access,
    int minimum,
    @Nullable String note,
    boolean uncovered,
    @Nullable String runbook)
    implements Row {

  /** The pattern of the groups of Belfry's own members. */
  public static final String OWN = MemberPaths.MEMBERS + "/*";

  /** How much of the folder the monitor sees. */
  public enum Access {
    WATCHED,
    MISSING,
    /** It can be listed, but ZooKeeper sends no events for some children, so it is polled. */
    PARTLY_READABLE,
    /** Its members stay as they were last seen. */
    UNREADABLE,
    /** Not a group: it stands for a path with {@code *}, whose matches have their own records. */
    EXPANDED
  }

  public GroupFolder {
    Stream.of(pattern, group, access).forEach(Objects::requireNonNull);
  }

  public GroupFolder withPolicy(boolean uncovered, @Nullable String runbook) {
    return new GroupFolder(pattern, group, access, minimum, note, uncovered, runbook);
  }

  public static String key(String pattern, String group) {
    return HashedKeys.of(pattern, group);
  }

  @Override
  public String key() {
    return key(pattern, group);
  }

  /** Whether it is under a configured path, and not one of Belfry's own. */
  public boolean foreign() {
    return !pattern.equals(OWN);
  }

  public boolean holdsGroup() {
    return access != Access.EXPANDED;
  }

  public boolean unreadable() {
    return access == Access.UNREADABLE || access == Access.PARTLY_READABLE;
  }

  /** Whether it was found by a {@code *} and has gone since, so that {@code forget} may drop it. */
  public boolean vanishedMatch() {
    return access == Access.MISSING && foreign() && !MemberRef.family(group).equals(group);
  }
}
