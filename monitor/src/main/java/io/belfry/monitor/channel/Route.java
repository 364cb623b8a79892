package io.belfry.monitor.channel;

import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.state.Glob;
import io.belfry.monitor.state.MemberRef;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Which alerts a channel gets, and when.
 *
 * @param groups names, in which {@code *} stands for any text; empty for every group
 * @param kinds empty for every kind
 * @param after how long an incident must have been open
 * @param resolved whether the channel hears of an incident's end
 * @param dailyLimit the most notices in one day
 * @param hours outside them, its notices wait
 */
public record Route(
    Set<String> groups,
    Set<AlertKind> kinds,
    Duration after,
    boolean resolved,
    OptionalInt dailyLimit,
    Hours hours) {

  public static final Route EVERYTHING =
      new Route(Set.of(), Set.of(), Duration.ZERO, true, OptionalInt.empty());

  public Route {
    groups = Set.copyOf(groups);
    kinds = Set.copyOf(kinds);
  }

  /** At all hours. */
  public Route(
      Set<String> groups,
      Set<AlertKind> kinds,
      Duration after,
      boolean resolved,
      OptionalInt dailyLimit) {
    this(groups, kinds, after, resolved, dailyLimit, Hours.ALWAYS);
  }

  public boolean takesGroup(String group) {
    return groups.isEmpty() || groups.stream().anyMatch(pattern -> matches(pattern, group));
  }

  public boolean takesKind(AlertKind kind) {
    return kinds.isEmpty() || kinds.contains(kind);
  }

  /** Whether the pattern names the group, or the path whose {@code *} found it. */
  public static boolean matches(String pattern, String group) {
    return Glob.matches(pattern, group) || Glob.matches(pattern, MemberRef.family(group));
  }
}
