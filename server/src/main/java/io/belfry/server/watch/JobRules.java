package io.belfry.server.watch;

import static io.belfry.member.format.MemberId.MAX_NAME_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.monitor.decide.JobRule;
import io.belfry.monitor.schedule.CronSchedule;
import io.belfry.monitor.state.job.Job;
import io.belfry.server.config.Section;
import io.belfry.server.config.TimeZones;
import io.belfry.server.config.Units;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the entries under {@code jobs}. */
final class JobRules {
  private static final int MAX_JOBS = 1_000;
  private static final List<String> KEYS =
      List.of("name", "group", "schedule", "time-zone", "every", "grace", "max-runtime", "runbook");

  private JobRules() {}

  static List<JobRule> read(Section root) {
    ZoneId defaultZone = TimeZones.ofAlerts(root);
    List<Section> entries = root.sections("jobs");
    if (entries.size() > MAX_JOBS) {
      throw root.error("jobs", "has %d jobs. The most is %d.".formatted(entries.size(), MAX_JOBS));
    }
    List<JobRule> jobs = new ArrayList<>();
    Map<String, Integer> indexes = new HashMap<>();
    for (Section entry : entries) {
      JobRule job = rule(entry, defaultZone);
      Integer earlier = indexes.putIfAbsent(Job.key(job.name()), jobs.size());
      if (earlier != null) {
        throw entry.error(
            "name",
            "is also the name of jobs[%d]. A ping finds its job by name, in any letter case and group. Rename one."
                .formatted(earlier));
      }
      jobs.add(job);
    }
    return List.copyOf(jobs);
  }

  private static JobRule rule(Section entry, ZoneId defaultZone) {
    // Unknown keys come first. In {schedule: 0,30 * * * *} the comma has made one, and a misspelt
    // key would otherwise be reported as the effect of its absence.
    KEYS.forEach(entry::has);
    entry.refuseUnknownKeys();
    String name = entry.required("name", JobRules::jobName);
    String group = entry.optional("group", JobRules::checkLength).orElse("jobs");
    Optional<ZoneId> zone = entry.optional("time-zone", TimeZones::parse);
    Optional<CronSchedule> schedule =
        entry.optional("schedule", text -> CronSchedule.parse(text, zone.orElse(defaultZone)));
    Optional<Duration> every = entry.optional("every", JobRules::atLeastASecond);
    Duration grace = entry.duration("grace", Duration.ofMinutes(5));
    Optional<Duration> maxRuntime = entry.optional("max-runtime", JobRules::atLeastASecond);
    if (schedule.isEmpty() && every.isEmpty()) {
      throw entry.error(
          "schedule", "is missing. Add one such as \"30 2 * * *\", or an interval: `every: 1h`.");
    }
    if (schedule.isPresent() && every.isPresent()) {
      throw entry.error("every", "cannot go with `schedule`. Remove one.");
    }
    if (zone.isPresent() && every.isPresent()) {
      throw entry.error("time-zone", "goes only with `schedule`, not with `every`. Remove it.");
    }
    return new JobRule(
        name,
        group,
        schedule.orElse(null),
        every.orElse(null),
        grace,
        maxRuntime.orElse(null),
        Runbooks.read(entry));
  }

  private static String jobName(String text) {
    // HTTP clients resolve . and .. in a path before they send it.
    if (text.contains("/") || text.equals(".") || text.equals("..")) {
      throw new IllegalArgumentException(
          "is one segment of the ping's URL, so it cannot hold a /, or be . or .. alone.");
    }
    return checkLength(text);
  }

  private static String checkLength(String text) {
    if (text.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException("must be at most " + MAX_NAME_BYTES + " bytes in UTF-8.");
    }
    return text;
  }

  private static Duration atLeastASecond(String text) {
    Duration duration = Units.duration(text);
    if (duration.compareTo(Duration.ofSeconds(1)) < 0) {
      throw new IllegalArgumentException("must be at least 1s.");
    }
    return duration;
  }
}
