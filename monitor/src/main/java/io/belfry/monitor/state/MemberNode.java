package io.belfry.monitor.state;

import io.belfry.member.format.MemberId;
import io.belfry.member.format.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One member's node as it was read. It holds no foreign data, and no raw foreign name.
 *
 * @param instanceKey the same for every node of one process; for a foreign node, for all with its
 *     path
 * @param nodeKey a hash of the node's path
 * @param pattern the configured path under which it was found
 * @param foreign whether another program's client made it, so that it has no record or farewell
 * @param defaultNamed whether it has the default name, {@code host-pid}, which is new at each start
 * @param zxid the transaction that created the node; 0 if its ACL hides that
 * @param session the node's owner, or {@link #LEASED}
 * @param created by ZooKeeper's clock: for people to read, never to compare
 * @param sessionTimeout how long its node outlives its process, if the member says
 */
public record MemberNode(
    String instanceKey,
    String nodeKey,
    String pattern,
    String group,
    String name,
    boolean foreign,
    boolean defaultNamed,
    long zxid,
    long session,
    Instant created,
    @Nullable String host,
    @Nullable Instant stalledSince,
    List<Problem> problems,
    @Nullable Duration sessionTimeout) {

  /** In place of a session, for a member over HTTP. */
  public static final long LEASED = -1;

  public MemberNode {
    Stream.of(instanceKey, nodeKey, pattern, group, name, created).forEach(Objects::requireNonNull);
    problems = List.copyOf(problems);
  }

  /** Whether no session owns the node, so that it outlives its process. */
  public boolean persistent() {
    return zxid != 0 && session == 0;
  }

  public boolean leased() {
    return session == LEASED;
  }

  public static String instanceKey(String group, MemberId id) {
    return HashedKeys.of(group, id.name(), id.process());
  }

  public MemberRef ref() {
    return new MemberRef(group, name);
  }

  /** The name that stays the same when it restarts, which identifies a crash loop. */
  public MemberRef stableRef() {
    return defaultNamed ? MemberRef.defaultNames(group, host) : ref();
  }
}
