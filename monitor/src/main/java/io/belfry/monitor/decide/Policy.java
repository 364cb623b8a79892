package io.belfry.monitor.decide;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.MemberRef;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All of the configuration that decisions depend on.
 *
 * @param zone the clock by which people read times, channels keep their hours and days begin
 */
public record Policy(
    List<GroupRule> groups,
    List<JobRule> jobs,
    List<NamedChannel> channels,
    Tuning tuning,
    Language language,
    @Nullable String consoleUrl,
    ZoneId zone) {

  /** The group's own rule, else that of the path with {@code *} that found it, else the default. */
  public GroupRule rule(String group) {
    String family = MemberRef.family(group);
    return find(rule -> rule.group().equals(group))
        .or(() -> find(rule -> rule.expands() && rule.group().equals(family)))
        .orElseGet(() -> GroupRule.plain(group, null));
  }

  /** The job's own runbook, else its group's. */
  public @Nullable String runbook(JobRule job) {
    return job.runbook() == null ? rule(job.group()).runbook() : job.runbook();
  }

  /** The runbook of the alert's job or group. */
  public @Nullable String runbook(Alert alert) {
    if (alert.group() == null) {
      return null;
    }
    if (alert.kind().aboutJob()) {
      for (JobRule job : jobs) {
        if (job.name().equals(alert.member())) {
          return runbook(job);
        }
      }
    }
    return rule(alert.group()).runbook();
  }

  /** Whether the configuration names exactly this folder. */
  public boolean declares(GroupFolder folder) {
    return hasRule(folder.group(), folder.pattern());
  }

  /** False for a folder that was stored under another configuration. */
  public boolean watches(GroupFolder folder) {
    String family = MemberRef.family(folder.group());
    return !folder.foreign() || declares(folder) || hasRule(family, folder.pattern());
  }

  private boolean hasRule(String group, String pattern) {
    return find(rule -> rule.group().equals(group) && rule.pattern().equals(pattern)).isPresent();
  }

  private Optional<GroupRule> find(Predicate<GroupRule> test) {
    return groups.stream().filter(test).findFirst();
  }
}
