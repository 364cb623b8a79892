package io.belfry.monitor.state;

import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of a member's process. An instance of one of Belfry's own members is kept for a while
 * after its end, so that a late or repeated farewell is recognised.
 *
 * <pre>
 * LIVE -> LOST            its nodes went without a farewell
 * LOST -> LIVE            the same process registered again
 * LIVE, LOST -> LEFT      a clean farewell
 * LIVE, LOST -> CRASHED   any other farewell, or proof that it was restarted
 * </pre>
 *
 * @param latest the newest of its nodes
 * @param nodes those that exist; two while an old session lingers
 * @param changed when it entered its phase, or its foreign node was recreated within the reconnect
 *     grace
 * @param successor whether it has replaced another instance, which it can do only once
 * @param predecessorEnded when the instance that it replaced ended
 * @param joined when it began; set only once it has ended
 * @param overlap set while it may be the restart of an older member whose node still lingers: how
 *     long a monitor must see both to know that it is not
 */
public record MemberInstance(
    MemberNode latest,
    Set<String> nodes,
    Phase phase,
    Instant changed,
    boolean successor,
    @Nullable Instant predecessorEnded,
    @Nullable Instant joined,
    @Nullable Duration overlap)
    implements Row {

  public enum Phase {
    LIVE,
    LOST,
    LEFT,
    CRASHED
  }

  public MemberInstance {
    Stream.of(latest, phase, changed).forEach(Objects::requireNonNull);
    nodes = Set.copyOf(nodes);
  }

  @Override
  public String key() {
    return latest.instanceKey();
  }

  public MemberRef ref() {
    return latest.ref();
  }

  public MemberRef stableRef() {
    return latest.stableRef();
  }

  public String group() {
    return latest.group();
  }

  public boolean live() {
    return phase == Phase.LIVE;
  }

  /** Whether it is known to be alive. A persistent node does not prove that. */
  public boolean alive() {
    return live() && !latest.persistent();
  }

  public Instant began() {
    return joined == null ? changed : joined;
  }

  public MemberInstance with(MemberNode node) {
    var more = new HashSet<>(nodes);
    more.add(node.nodeKey());
    MemberNode newest = node.zxid() >= latest.zxid() ? node : latest;
    return new MemberInstance(
        newest, more, phase, changed, successor, predecessorEnded, joined, overlap);
  }

  public MemberInstance withNodes(Set<String> remaining) {
    return new MemberInstance(
        latest, remaining, phase, changed, successor, predecessorEnded, joined, overlap);
  }

  public MemberInstance withPhase(Phase next, Instant now) {
    Instant began = next == Phase.LIVE ? null : began();
    return new MemberInstance(
        latest, nodes, next, now, successor, predecessorEnded, began, overlap);
  }

  public MemberInstance asSuccessor(Instant ended) {
    return new MemberInstance(latest, nodes, phase, changed, true, ended, joined, null);
  }

  public MemberInstance withTimes(UnaryOperator<Instant> move) {
    return new MemberInstance(
        latest,
        nodes,
        phase,
        move.apply(changed),
        successor,
        predecessorEnded == null ? null : move.apply(predecessorEnded),
        joined == null ? null : move.apply(joined),
        overlap);
  }

  public MemberInstance withOverlap(@Nullable Duration time) {
    return new MemberInstance(
        latest, nodes, phase, changed, successor, predecessorEnded, joined, time);
  }
}
