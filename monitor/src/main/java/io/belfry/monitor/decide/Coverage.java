package io.belfry.monitor.decide;

import static io.belfry.monitor.notice.AlertKind.GROUP_BELOW_MINIMUM;
import static io.belfry.monitor.notice.AlertKind.MEMBER_DOWN;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.notice.AlertKind;
import java.util.stream.Stream;

/** Whether any channel would be alerted to a death in a group. */
public final class Coverage {
  private Coverage() {}

  public static boolean covers(Policy policy, String group) {
    GroupRule rule = policy.rule(group);
    return policy.channels().stream()
        .anyMatch(
            channel -> channel.route().takesGroup(group) && takesDeaths(channel.route(), rule));
  }

  /** Whether each of the job's alerts would reach some channel. */
  public static boolean coversJob(Policy policy, JobRule job) {
    return Stream.of(AlertKind.values())
        .filter(AlertKind::aboutJob)
        .allMatch(
            kind ->
                policy.channels().stream()
                    .map(NamedChannel::route)
                    .anyMatch(route -> route.takesGroup(job.group()) && route.takesKind(kind)));
  }

  /** With {@code deaths} off, a group alerts only by falling below its minimum. */
  public static boolean takesDeaths(Route route, GroupRule rule) {
    return rule.deaths()
        ? route.takesKind(MEMBER_DOWN)
        : rule.minimum() > 0 && route.takesKind(GROUP_BELOW_MINIMUM);
  }
}
