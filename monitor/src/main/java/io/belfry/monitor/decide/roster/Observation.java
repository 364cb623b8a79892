package io.belfry.monitor.decide.roster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.member.format.Farewell;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.lease.Lease;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What was read from ZooKeeper in one cycle. Whatever was written before one of these nodes went,
 * such as its farewell or its process's next node, is in this observation or an earlier one.
 *
 * @param folders those whose access was just checked
 * @param listed the keys of the folders whose every node is in {@code present}
 * @param leases by the key of their nodes in {@code present}
 */
public record Observation(
    List<GroupFolder> folders,
    Set<String> listed,
    List<MemberNode> present,
    List<GoneNode> gone,
    List<FarewellNode> farewells,
    Map<String, Lease> leases) {

  /** A node that does not exist, by the keys that a {@link MemberNode} of it would have. */
  public record GoneNode(String instanceKey, String nodeKey) {}

  /** A farewell, and what it says about its member. */
  public record FarewellNode(MemberNode member, Farewell data) {
    /** Up to this age, ZooKeeper's order of the nodes is more reliable than times. */
    private static final Duration MAX_ORDERED_AGE = Duration.ofSeconds(1);

    /** Whether it was delayed, so that it may have arrived after the member's restart. */
    boolean late() {
      return data.age() != null && data.age().compareTo(MAX_ORDERED_AGE) > 0;
    }

    Instant ended(Instant now) {
      return late() ? now.minus(requireNonNull(data.age())) : now;
    }

    Instant began(Instant now) {
      return late() ? ended(now).minus(requireNonNullElse(data.uptime(), Duration.ZERO)) : now;
    }
  }
}
