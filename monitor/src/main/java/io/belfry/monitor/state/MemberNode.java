package io.belfry.monitor.state;

import io.belfry.member.format.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One member's node as it was read. It holds no foreign data, and no foreign name in the raw.
 *
 * @param seat the same for every node of one process; for a foreign node, for all with its path
 * @param node stands for the node's path
 * @param source the configured path under which it was found
 * @param foreign whether the node is only a name, so that it cannot say goodbye
 * @param unnamed whether it has the default name, {@code host-pid}, which is new at each start
 * @param zxid the transaction that created the node; 0 if its ACL hides that
 * @param session the node's owner
 * @param created by ZooKeeper's clock: for people to read, never to compare
 * @param sessionTimeout how long its node outlives its process, if the member says
 */
public record MemberNode(
    String seat,
    String node,
    String source,
    String group,
    String name,
    boolean foreign,
    boolean unnamed,
    long zxid,
    long session,
    Instant created,
    @Nullable String host,
    @Nullable Instant stalledSince,
    List<Problem> problems,
    @Nullable Duration sessionTimeout) {

  public MemberNode {
    Stream.of(seat, node, source, group, name, created).forEach(Objects::requireNonNull);
    problems = List.copyOf(problems);
  }

  /** Whether no session owns the node, so that it outlives its process. */
  public boolean persistent() {
    return zxid != 0 && session == 0;
  }

  public MemberRef who() {
    return new MemberRef(group, name);
  }

  /** What its restarts have in common, so that a crash loop can be told by it. */
  public MemberRef lineage() {
    return unnamed ? MemberRef.unnamed(group, host) : who();
  }
}
