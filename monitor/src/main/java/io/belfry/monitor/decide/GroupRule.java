package io.belfry.monitor.decide;

import io.belfry.monitor.state.GroupFolder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code watch}.
 *
 * @param path absent for a group of Belfry's own members
 * @param minimum 0 for none
 * @param grace how long a death or shortfall may last unreported
 * @param deaths whether deaths are reported at all
 * @param pool whether its members are interchangeable, so that a new one replaces a dead one
 * @param always whether a member that leaves cleanly must also be back within the grace
 * @param runbook the URL of what to do about its alerts
 */
public record GroupRule(
    String group,
    @Nullable String path,
    int minimum,
    Duration grace,
    boolean deaths,
    boolean pool,
    boolean always,
    @Nullable String runbook) {

  /** A rule with no runbook. */
  public GroupRule(
      String group,
      @Nullable String path,
      int minimum,
      Duration grace,
      boolean deaths,
      boolean pool,
      boolean always) {
    this(group, path, minimum, grace, deaths, pool, always, null);
  }

  public static GroupRule plain(String group, @Nullable String path) {
    return new GroupRule(group, path, 0, Duration.ZERO, true, false, false);
  }

  public String pattern() {
    return path == null ? GroupFolder.OWN : path;
  }

  public boolean expands() {
    return path != null && path.contains("*");
  }
}
