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
 * One life of a member on the roster. The seat of one of Belfry's own members is kept for a while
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
 * @param changed when it entered its phase, or its foreign node was made again and excused
 * @param successor whether it has taken a member's place, which it can do only once
 * @param vacated when the member whose place it took ended
 * @param joined when a life that has ended began
 * @param overlap set while it may be the restart of an older member whose node still lingers: how
 *     long a monitor must see both to know that it is not
 */
public record MemberInstance(
    MemberNode latest,
    Set<String> nodes,
    Phase phase,
    Instant changed,
    boolean successor,
    @Nullable Instant vacated,
    @Nullable Instant joined,
    @Nullable Duration overlap)
    implements Row {

  /** Where a life stands. */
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
    return latest.seat();
  }

  public MemberRef who() {
    return latest.who();
  }

  public String group() {
    return latest.group();
  }

  public boolean live() {
    return phase == Phase.LIVE;
  }

  /** Whether it is known to be alive, which a node that cannot die does not show. */
  public boolean alive() {
    return live() && !latest.persistent();
  }

  public Instant began() {
    return joined == null ? changed : joined;
  }

  public MemberInstance with(MemberNode sighting) {
    var more = new HashSet<>(nodes);
    more.add(sighting.node());
    return new MemberInstance(
        sighting.zxid() >= latest.zxid() ? sighting : latest,
        more,
        phase,
        changed,
        successor,
        vacated,
        joined,
        overlap);
  }

  public MemberInstance withNodes(Set<String> remaining) {
    return new MemberInstance(
        latest, remaining, phase, changed, successor, vacated, joined, overlap);
  }

  public MemberInstance entering(Phase next, Instant now) {
    return new MemberInstance(
        latest, nodes, next, now, successor, vacated, next == Phase.LIVE ? null : began(), overlap);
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
        vacated == null ? null : move.apply(vacated),
        joined == null ? null : move.apply(joined),
        overlap);
  }

  public MemberInstance withOverlap(@Nullable Duration time) {
    return new MemberInstance(latest, nodes, phase, changed, successor, vacated, joined, time);
  }
}
