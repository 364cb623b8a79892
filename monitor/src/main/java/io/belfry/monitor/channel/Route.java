package io.belfry.monitor.channel;

import io.belfry.monitor.notice.AlertKind;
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
 */
public record Route(
    Set<String> groups,
    Set<AlertKind> kinds,
    Duration after,
    boolean resolved,
    OptionalInt dailyLimit) {

  public static final Route EVERYTHING =
      new Route(Set.of(), Set.of(), Duration.ZERO, true, OptionalInt.empty());

  public Route {
    groups = Set.copyOf(groups);
    kinds = Set.copyOf(kinds);
  }

  public boolean takesGroup(String group) {
    return groups.isEmpty() || groups.stream().anyMatch(pattern -> matches(pattern, group));
  }

  public boolean takesKind(AlertKind kind) {
    return kinds.isEmpty() || kinds.contains(kind);
  }

  /** Whether the pattern names the group, or the path whose {@code *} found it. */
  public static boolean matches(String pattern, String group) {
    return matchesWhole(pattern, group) || matchesWhole(pattern, MemberRef.family(group));
  }

  /** Not a regular expression, which could take very long on a name that a worker chose. */
  private static boolean matchesWhole(String pattern, String name) {
    int star = pattern.indexOf('*');
    if (star < 0) {
      return pattern.equals(name);
    }
    if (!name.regionMatches(0, pattern, 0, star)) {
      return false;
    }
    int used = star;
    for (int next; (next = pattern.indexOf('*', star + 1)) >= 0; star = next) {
      String part = pattern.substring(star + 1, next);
      int found = name.indexOf(part, used);
      if (found < 0) {
        return false;
      }
      used = found + part.length();
    }
    return name.substring(used).endsWith(pattern.substring(star + 1));
  }
}
