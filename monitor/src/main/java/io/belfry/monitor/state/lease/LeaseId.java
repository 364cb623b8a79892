package io.belfry.monitor.state.lease;

import io.belfry.member.format.MemberId;
import io.belfry.monitor.state.HashedKeys;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A member over HTTP, as its heartbeats name it.
 *
 * @param process absent if the member gives none. Belfry then makes one up for each of its runs
 */
public record LeaseId(String group, String member, @Nullable String process) {
  private static final String GIVEN = "h";
  private static final String GENERATED = "g";

  /** What polls call it. A receiver can compute this without ZooKeeper. */
  public String key() {
    return key(group, given().orElse(new MemberId(member, GENERATED)));
  }

  static String key(String group, MemberId id) {
    return HashedKeys.of(group, id.name(), isGenerated(id) ? "" : id.process());
  }

  static boolean isGenerated(MemberId id) {
    return id.process().startsWith(GENERATED);
  }

  /** The process as node names hold it: hashed, since the member's text may be anything. */
  public Optional<MemberId> given() {
    return Optional.ofNullable(process)
        .map(text -> new MemberId(member, GIVEN + HashedKeys.of(text)));
  }

  public MemberId generate(RandomGenerator random) {
    return new MemberId(member, GENERATED + HashedKeys.random(random));
  }
}
