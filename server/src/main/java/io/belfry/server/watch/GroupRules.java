package io.belfry.server.watch;

import io.belfry.member.format.MemberPaths;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.state.MemberRef;
import io.belfry.server.config.Section;
import io.belfry.server.support.UserException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.common.PathUtils;

/** Reads the groups under {@code watch} and those given with {@code --watch}. */
final class GroupRules {
  private GroupRules() {}

  static List<GroupRule> read(Section root, List<String> paths) {
    Map<String, GroupRule> rules = new LinkedHashMap<>();
    for (Section entry : root.sections("watch")) {
      GroupRule rule = rule(entry);
      if (rule.path() != null && watched(rules, rule.path())) {
        throw entry.error("path", "is watched twice, so each death would be too. Merge the two.");
      }
      if (rules.putIfAbsent(rule.group(), rule) != null) {
        throw entry.error("group", "is given twice. Merge the two, or rename one.");
      }
    }
    for (String typed : paths) {
      String path;
      try {
        path = path(typed.strip());
      } catch (IllegalArgumentException e) {
        throw new UserException("--watch " + e.getMessage(), e);
      }
      String group = groupOf(path);
      if (!watched(rules, path) && rules.putIfAbsent(group, GroupRule.plain(group, path)) != null) {
        throw new UserException(
            "--watch %s would be the group \"%s\", which there is already. Name the path under `watch` in the configuration instead."
                .formatted(path, group));
      }
    }
    return List.copyOf(rules.values());
  }

  private static boolean watched(Map<String, GroupRule> rules, String path) {
    return rules.values().stream().anyMatch(rule -> path.equals(rule.path()));
  }

  private static GroupRule rule(Section entry) {
    Optional<String> path = entry.optional("path", GroupRules::path);
    Optional<String> named = entry.optionalText("group");
    int minimum = entry.integer("minimum", 0, 0, 100_000);
    Duration grace = entry.duration("grace", Duration.ZERO);
    boolean deaths = entry.flag("deaths", true);
    boolean pool = entry.flag("pool", false);
    boolean always = entry.flag("always", false);
    String runbook = Runbooks.read(entry);
    String group =
        named.or(() -> path.map(GroupRules::groupOf)).orElseThrow(() -> entry.missing("group"));
    if (path.isPresent() && (group.contains("/") || group.contains(MemberRef.MATCH_SEPARATOR))) {
      throw entry.error("group", "must be a plain name, with no / or : in it.");
    }
    if (always && !deaths) {
      throw entry.error("always", "would report nothing with `deaths: false`. Remove one.");
    }
    return new GroupRule(group, path.orElse(null), minimum, grace, deaths, pool, always, runbook);
  }

  /** {@code ispider} for {@code /ispider}: the path's fixed segments, joined by hyphens. */
  private static String groupOf(String path) {
    return fixedSegments(path)
        .collect(Collectors.joining("-"))
        .replace(MemberRef.MATCH_SEPARATOR, "-");
  }

  private static Stream<String> fixedSegments(String path) {
    return ZKPaths.split(path).stream().filter(segment -> !segment.equals("*"));
  }

  private static String path(String typed) {
    String path = typed.replaceFirst("(?<=.)/$", "");
    try {
      PathUtils.validatePath(path);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "must be a ZooKeeper path that starts with /, such as /ispider.", e);
    }
    if (fixedSegments(path).findAny().isEmpty()) {
      throw new IllegalArgumentException("must name the folder that holds the members' nodes.");
    }
    if (fixedSegments(path).anyMatch(segment -> segment.contains("*"))) {
      throw new IllegalArgumentException(
          "may have * only as a whole segment, as in /dubbo/*/providers.");
    }
    if ((path + "/").startsWith(MemberPaths.ROOT + "/")) {
      throw new IllegalArgumentException(
          "must not be under /belfry. Belfry's own members are found without a path.");
    }
    return path;
  }
}
