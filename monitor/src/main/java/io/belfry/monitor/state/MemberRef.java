package io.belfry.monitor.state;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A member as people name it, or with no member a whole group. */
public record MemberRef(String group, @Nullable String member) {
  /** Stands between a configured group and what a {@code *} in its path matched. */
  public static final String MATCH_SEPARATOR = ":";

  public MemberRef {
    requireNonNull(group);
  }

  /** {@code dubbo} for {@code dubbo:com.example.Orders}; any other group is its own family. */
  public static String family(String group) {
    int end = group.indexOf(MATCH_SEPARATOR);
    return end < 0 ? group : group.substring(0, end);
  }

  /** Stands for all of a group's members that have the default name on one host. */
  public static MemberRef defaultNames(String group, @Nullable String host) {
    return new MemberRef(group, host + "-*");
  }

  /** This, and every wider reference that includes it. */
  public List<MemberRef> enclosing() {
    String family = family(group);
    return List.of(
        this,
        new MemberRef(group, null),
        new MemberRef(family, member),
        new MemberRef(family, null));
  }

  @Override
  public String toString() {
    return member == null ? group : group + "/" + member;
  }
}
