package io.belfry.monitor.state.lease;

import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.PathNames;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.curator.utils.ZKPaths;

/**
 * The node of a member over HTTP. It lies among the other members' nodes and holds the same record,
 * but no session owns it: the leader deletes it when the heartbeats have stopped.
 *
 * @param key that of its {@link LeaseId}
 * @param generated whether a {@link GeneratedProcess} with this key points to it
 */
public record Lease(String path, String key, boolean generated) {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

  /** Stands where other members' nodes name their session. */
  private static final String SUFFIX = "@http";

  public static String path(String group, MemberId id) {
    return MemberPaths.members(group) + "/" + id.farewellName() + SUFFIX;
  }

  /** Empty unless a lease would have this path. */
  public static Optional<Lease> at(String path) {
    if (!path.endsWith(SUFFIX) || !path.startsWith(MemberPaths.MEMBERS + "/")) {
      return Optional.empty();
    }
    List<String> segments = ZKPaths.split(path.substring(MemberPaths.MEMBERS.length()));
    if (segments.size() != 2 || segments.get(1).split("@", -1).length != 3) {
      return Optional.empty();
    }
    MemberId id = MemberId.parse(segments.get(1));
    String key = LeaseId.key(PathNames.decode(segments.get(0)), id);
    return Optional.of(new Lease(path, key, LeaseId.isGenerated(id)));
  }
}
