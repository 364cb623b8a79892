package io.belfry.monitor.notice;

import org.jspecify.annotations.Nullable;

/**
 * What is known about an alert beyond who and when. The wording uses whatever is present.
 *
 * @param host where the member ran
 * @param exitStatus how its process ended
 * @param left how many members the group has now
 * @param minimum how many it should have
 * @param deaths how often a flapping member has died, or a job has failed in a row
 * @param detail a problem's summary, or why a group, gateway or channel fails; holds no secret
 * @param output the end of what the program wrote. It may hold anything, so only channels and the
 *     API key get it: never a summary or a log
 * @param pingMayBeLost whether Belfry was away when a job should have reported
 */
public record Facts(
    @Nullable String host,
    @Nullable Integer exitStatus,
    @Nullable Integer left,
    @Nullable Integer minimum,
    @Nullable Integer deaths,
    @Nullable String detail,
    @Nullable String output,
    boolean pingMayBeLost) {

  public static final Facts NONE = new Facts(null, null, null, null, null, null, null, false);

  public Facts withHost(@Nullable String host) {
    return new Facts(host, exitStatus, left, minimum, deaths, detail, output, pingMayBeLost);
  }

  public Facts withExitStatus(@Nullable Integer exitStatus) {
    return new Facts(host, exitStatus, left, minimum, deaths, detail, output, pingMayBeLost);
  }

  public Facts withLeft(@Nullable Integer left) {
    return new Facts(host, exitStatus, left, minimum, deaths, detail, output, pingMayBeLost);
  }

  public Facts withMinimum(@Nullable Integer minimum) {
    return new Facts(host, exitStatus, left, minimum, deaths, detail, output, pingMayBeLost);
  }

  public Facts withDeaths(@Nullable Integer deaths) {
    return new Facts(host, exitStatus, left, minimum, deaths, detail, output, pingMayBeLost);
  }

  public Facts withDetail(@Nullable String detail) {
    return new Facts(host, exitStatus, left, minimum, deaths, detail, output, pingMayBeLost);
  }

  public Facts withOutput(@Nullable String output) {
    return new Facts(host, exitStatus, left, minimum, deaths, detail, output, pingMayBeLost);
  }

  public Facts withPingMayBeLost(boolean pingMayBeLost) {
    return new Facts(host, exitStatus, left, minimum, deaths, detail, output, pingMayBeLost);
  }
}
