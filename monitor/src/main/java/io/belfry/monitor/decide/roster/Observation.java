package io.belfry.monitor.decide.roster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.belfry.member.format.Farewell;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.MemberNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * What was read from ZooKeeper in one turn. Whatever was written before one of these nodes went,
 * such as its farewell or its process's next node, is in this observation or an earlier one.
 *
 * @param places those whose access is known anew
 * @param listed the keys of places whose every node is in {@code present}
 */
public record Observation(
    List<GroupFolder> places,
    Set<String> listed,
    List<MemberNode> present,
    List<Gone> gone,
    List<Goodbye> goodbyes) {

  /** A node that does not exist, by the keys that a {@link MemberNode} of it would have. */
  public record Gone(String seat, String node) {}

  /** A farewell, and as much of its member as it shows. */
  public record Goodbye(MemberNode member, Farewell farewell) {
    /** Up to this age, the order in which ZooKeeper took the nodes says more than times do. */
    private static final Duration PROMPT = Duration.ofSeconds(1);

    /** Whether it was held up, so that it may have come after the member's next life. */
    boolean late() {
      return farewell.age() != null && farewell.age().compareTo(PROMPT) > 0;
    }

    Instant ended(Instant now) {
      return late() ? now.minus(requireNonNull(farewell.age())) : now;
    }

    Instant began(Instant now) {
      return late() ? ended(now).minus(requireNonNullElse(farewell.uptime(), Duration.ZERO)) : now;
    }
  }
}
