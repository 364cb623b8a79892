package io.belfry.server.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.monitor.decide.JobRule;
import io.belfry.monitor.schedule.CronSchedule;
import io.belfry.server.config.ConfigFile;
import io.belfry.server.support.CheckReport;
import io.belfry.server.support.UserException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobRulesTest {
  @TempDir Path folder;

  private List<JobRule> read(String... entries) throws IOException {
    String yaml = "jobs:\n  - " + String.join("\n  - ", entries) + "\n";
    return JobRules.read(ConfigFile.load(Files.writeString(folder.resolve("belfry.yaml"), yaml)));
  }

  @Test
  void readsEntriesAndTheirDefaults() throws IOException {
    var nightly = CronSchedule.parse("30 2 * * *", ZoneId.of("Asia/Shanghai"));
    var daily = CronSchedule.parse("@daily", ZoneId.systemDefault());
    Duration grace = Duration.ofMinutes(5);
    assertThat(
            read(
                "{name: 导出 订单, schedule: 30 2 * * *, Time-Zone: Asia/Shanghai, grace: 0, max-runtime: 2h}",
                "{name: 007, every: 1h, group: crawlers}",
                "{name: Backup, schedule: '@daily'}"))
        .containsExactly(
            new JobRule("导出 订单", "jobs", nightly, null, Duration.ZERO, Duration.ofHours(2)),
            new JobRule("007", "crawlers", null, Duration.ofHours(1), grace, null),
            new JobRule("Backup", "jobs", daily, null, grace, null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {every: 1h}                           | jobs[1].name: is missing
          {name: FIRST, every: 1h, group: x}    | jobs[1].name: is also the name of jobs[0]
          {name: a/b, every: 1h}                | jobs[1].name: is one segment
          {name: .., every: 1h}                 | jobs[1].name: is one segment
          {name: a}                             | jobs[1].schedule: is missing
          {name: a, shedule: 0 2 * * *}         | jobs[1].shedule: unknown key. Did you mean "schedule"?
          {name: a, schedule: 0 25 * * *}       | jobs[1].schedule: the hour must be from 0 to 23
          {name: a, schedule: 0 2 * * *, every: 1h} | jobs[1].every: cannot go with
          {name: a, every: 1h, time-zone: UTC}  | jobs[1].time-zone: goes only with
          {name: a, every: 999ms}               | jobs[1].every: must be at least 1s
          {name: a, every: 60}                  | jobs[1].every: must be a duration with its unit
          {name: a, every: 1h, max-runtime: 0}  | jobs[1].max-runtime: must be at least 1s
          {name: a, schedule: 0,30 2 * * *}     | jobs[1]: has an unknown key with no value. Put a value that holds a comma in quotes
          schedule: * * * * *                   | this is not valid YAML: a value that starts with * or @ needs quotes
          schedule: */5 * * * *                 | this is not valid YAML: a value that starts with * or @ needs quotes
          {name: a, schedule: @daily}           | this is not valid YAML: a value that starts with * or @ needs quotes
          """)
  void anErrorIsAnsweredWithItsPlaceAndFix(String entry, String answer) {
    assertThatThrownBy(() -> read("{name: first, every: 1h}", entry))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("belfry.yaml:3: " + answer);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          asia/shanghai  | Did you mean "Asia/Shanghai"?
          Asia/Shangai   | Did you mean "Asia/Shanghai"?
          Beijing        | Did you mean "Asia/Shanghai"?
          Asia/Beijing   | Did you mean "Asia/Shanghai"?
          北京时间       | Did you mean "Asia/Shanghai"?
          New York       | Did you mean "America/New_York"?
          utc            | Did you mean "UTC"?
          CST            | those are ambiguous
          UTC+8          | UTC+8 is west of Greenwich
          +25:00         | from -18:00 to +18:00
          Mars/Olympus   | such as Asia/Shanghai
          """)
  void aWrongTimeZoneIsAnsweredWithTheRightOne(String zone, String answer) {
    assertThatThrownBy(() -> read("{name: a, schedule: 0 2 * * *, time-zone: " + zone + "}"))
        .hasMessageContainingAll("belfry.yaml:2: jobs[0].time-zone: ", answer);
  }

  @Test
  void namesAndTheNumberOfJobsAreBounded() throws IOException {
    String longest = "爬".repeat(85) + "a";
    assertThat(read("{every: 1s, name: " + longest + "}")).hasSize(1);
    assertThatThrownBy(() -> read("{every: 1s, name: " + longest + "a}"))
        .hasMessageContaining("at most 256 bytes");
    assertThat(read(numbered(1_000))).hasSize(1_000);
    assertThatThrownBy(() -> read(numbered(1_001))).hasMessageContaining("The most is 1000");
  }

  private static String[] numbered(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "{schedule: 0 2 * * *, name: " + i + "}")
        .toArray(String[]::new);
  }

  @Test
  void checkShowsTheNextThreeTimesWithTheirOffsets() throws IOException {
    var report = new CheckReport();
    JobCheck.run(
        read(
            "{name: a, schedule: 30 2 * * *, time-zone: America/New_York}",
            "{name: b, every: 90m}",
            "{name: c, schedule: 0 0 1 1 *, time-zone: +08:00}"),
        Instant.parse("2024-03-09T00:00:00Z"),
        report);

    assertThat(report.findings())
        .map(finding -> finding.service() + ": " + finding.detail())
        .containsExactly(
            "Job a: due Sat 2024-03-09 02:30 -05:00, Sun 2024-03-10 03:00 -04:00, Mon 2024-03-11 02:30 -04:00 (America/New_York)",
            "Job b: due 1h30m after each success",
            "Job c: due Wed 2025-01-01 00:00 +08:00, Thu 2026-01-01 00:00 +08:00, Fri 2027-01-01 00:00 +08:00 (+08:00)");
  }
}
