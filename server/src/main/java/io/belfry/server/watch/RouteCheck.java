package io.belfry.server.watch;

import static io.belfry.monitor.notice.AlertKind.CHANNEL_FAILING;
import static io.belfry.monitor.notice.AlertKind.GROUP_UNREADABLE;
import static io.belfry.monitor.notice.AlertKind.STATE_LOST;
import static io.belfry.monitor.notice.AlertKind.ZOOKEEPER_UNREACHABLE;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.Coverage;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.JobRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Text;
import io.belfry.monitor.state.MemberRef;
import io.belfry.push.dispatch.Dispatcher;
import io.belfry.server.role.OwnMember;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares the channels' {@code groups} and {@code kinds} with the groups and jobs that there are.
 */
final class RouteCheck {
  /** The groups that Belfry's own processes join. */
  private static final Set<String> BUILT_IN =
      Set.of(Dispatcher.GATEWAYS, OwnMember.DISPATCHERS, OwnMember.MONITORS);

  private static final int MAX_NAMES_SHOWN = 20;
  private static final int NAME_LIMIT = 256;

  /**
   * What the comparison found.
   *
   * @param ok false if a name matches no group while a group or job has no channel. Either alone
   *     may be meant, but both together suggest a typing error
   */
  record Result(boolean ok, List<String> warnings) {}

  private final Policy policy;
  private final Set<String> groups = new TreeSet<>();

  /** The groups seen are those known to exist, besides those that the configuration names. */
  RouteCheck(Policy policy, Collection<String> seen) {
    this.policy = policy;
    policy.groups().forEach(rule -> groups.add(rule.group()));
    groups.addAll(seen);
    // Once a path with * has found groups, they replace it.
    for (String group : seen) {
      String family = MemberRef.family(group);
      if (!family.equals(group) && policy.rule(family).expands()) {
        groups.remove(family);
      }
    }
  }

  Result run() {
    if (policy.channels().isEmpty()) {
      return new Result(
          true, List.of("There are no channels, so alerts show only in the log and the console."));
    }
    List<String> warnings = new ArrayList<>();
    policy.channels().forEach(channel -> warnings.addAll(unmatchedNames(channel)));
    List<String> uncovered = groups.stream().filter(group -> !covered(group)).toList();
    List<JobRule> uncoveredJobs =
        policy.jobs().stream().filter(job -> !Coverage.coversJob(policy, job)).toList();
    boolean ok = warnings.isEmpty() || (BUILT_IN.containsAll(uncovered) && uncoveredJobs.isEmpty());
    if (!uncovered.isEmpty()) {
      warnings.add("No channel would hear of a death in: " + names(uncovered) + ".");
    }
    if (!uncoveredJobs.isEmpty()) {
      warnings.add(
          "No channel's `groups` and `kinds` take one or more of job-failed, job-missed and job-overdue for: "
              + names(uncoveredJobs.stream().map(job -> job.ref().toString()).toList())
              + ".");
    }
    unroutedKinds(policy).ifPresent(warnings::add);
    HoursCheck.warning(policy).ifPresent(warnings::add);
    return new Result(ok, warnings);
  }

  /** A warning if no channel takes the alerts which say that Belfry itself cannot watch or send. */
  static Optional<String> unroutedKinds(Policy policy) {
    List<String> kinds =
        Stream.of(GROUP_UNREADABLE, ZOOKEEPER_UNREACHABLE, STATE_LOST, CHANNEL_FAILING)
            .filter(kind -> policy.channels().stream().noneMatch(c -> c.route().takesKind(kind)))
            .map(AlertKind::label)
            .toList();
    return kinds.isEmpty() || policy.channels().isEmpty()
        ? Optional.empty()
        : Optional.of(
            "No channel's `kinds` takes these alerts about Belfry's own troubles: "
                + names(kinds)
                + ".");
  }

  private List<String> unmatchedNames(NamedChannel channel) {
    String warning =
        "channels.%s.groups has \"%s\", which matches no known group. Correct it, or if its members have yet to start, list the group under `watch`.";
    Set<String> known = new HashSet<>(groups);
    known.addAll(BUILT_IN);
    policy.jobs().forEach(job -> known.add(job.group()));
    return channel.route().groups().stream()
        .filter(pattern -> known.stream().noneMatch(group -> mayMatch(pattern, group)))
        .sorted()
        .map(pattern -> warning.formatted(channel.name(), Text.line(pattern, NAME_LIMIT)))
        .toList();
  }

  private boolean covered(String group) {
    GroupRule rule = policy.rule(group);
    return Coverage.covers(policy, group)
        || policy.channels().stream()
            .filter(channel -> Coverage.takesDeaths(channel.route(), rule))
            .flatMap(channel -> channel.route().groups().stream())
            .anyMatch(pattern -> mayMatch(pattern, group));
  }

  /** A path with {@code *} that has found no group yet may find any, such as {@code dubbo:x}. */
  private boolean mayMatch(String pattern, String group) {
    if (Route.matches(pattern, group)) {
      return true;
    }
    String prefix = group + MemberRef.MATCH_SEPARATOR;
    return policy.rule(group).expands()
        && MemberRef.family(group).equals(group)
        && (pattern.startsWith(prefix) || pattern.startsWith("*"));
  }

  private static String names(List<String> all) {
    return all.stream()
            .limit(MAX_NAMES_SHOWN)
            .map(name -> Text.line(name, NAME_LIMIT))
            .collect(Collectors.joining(", "))
        + (all.size() > MAX_NAMES_SHOWN ? " and " + (all.size() - MAX_NAMES_SHOWN) + " more" : "");
  }
}
