package io.belfry.system.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.schedule.CronSchedule;
import io.belfry.system.schedule.Cronsim.Query;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares schedules with cronsim's, on seeded expressions around changes of the clock. */
class CronsimTest {
  private static final long SEED = Long.getLong("seed", 13);
  private static final int EXPRESSIONS = 4_000;
  private static final int RUNS_EACH = 4;

  /** These zones' rules have stayed as they are since 2023, so Java's and Python's agree. */
  private static final List<ZoneId> ZONES =
      Stream.of(
              "America/New_York",
              "Europe/Berlin",
              "Australia/Sydney",
              "Africa/Cairo", // Skips midnight, as do the next two.
              "America/Santiago",
              "America/Havana", // Also repeats midnight.
              "Australia/Lord_Howe", // Moves by half an hour.
              "Antarctica/Troll", // Moves by two hours.
              "Pacific/Chatham") // Moves at 02:45.
          .map(ZoneId::of)
          .toList();

  private record Case(RandomCrontab job, Query query, Instant belfry) {}

  @TempDir Path folder;

  /**
   * Cronsim itself departs from cron at a few changes of the clock. No case is excused: the model
   * of cron's loop decides each difference. It also gets every run that is near, so that cronsim in
   * turn vouches for the model.
   */
  @Test
  void everyRunIsCronsimsOrElseThatOfCronsLoop() throws Exception {
    List<Case> cases = cases(new Random(SEED));
    List<Instant> answers = Cronsim.ask(cases.stream().map(Case::query).toList(), folder);

    Map<String, Integer> differences = new TreeMap<>();
    int acrossAChange = 0;
    for (int i = 0; i < cases.size(); i++) {
      Case one = cases.get(i);
      ZoneId zone = one.query().zone();
      Instant after = one.query().after();
      boolean differs = !one.belfry().equals(answers.get(i));
      if (differs || one.belfry().isBefore(after.plus(Duration.ofDays(1)))) {
        assertThat(one.belfry())
            .as("%s with seed %d; cronsim says %s", one.query(), SEED, answers.get(i))
            .isEqualTo(CronDaemon.nextRun(one.job(), zone, after));
      }
      if (differs) {
        differences.merge(zone.getId(), 1, Integer::sum);
      }
      if (!zone.getRules().nextTransition(after).getInstant().isAfter(one.belfry())) {
        acrossAChange++;
      }
    }
    int different = differences.values().stream().mapToInt(Integer::intValue).sum();
    System.out.printf(
        "%d runs, %d across a change of the clock. Cronsim differs from cron's loop on %d: %s%n",
        cases.size(), acrossAChange, different, differences);
    assertThat(acrossAChange).isGreaterThan(EXPRESSIONS / 2);
    assertThat(different).isLessThan(cases.size() / 50);
  }

  private static List<Case> cases(Random random) {
    List<Case> cases = new ArrayList<>();
    for (int i = 0; i < EXPRESSIONS; i++) {
      ZoneId zone = ZONES.get(i % ZONES.size());
      Instant day =
          Instant.parse("2023-05-01T00:00:00Z").plus(Duration.ofDays(random.nextInt(540)));
      ZoneOffsetTransition change = zone.getRules().nextTransition(day);
      var job = RandomCrontab.near(change.getDateTimeBefore(), random);
      CronSchedule schedule = CronSchedule.parse(job.text(), zone);
      int hoursBefore = random.nextBoolean() ? 2 : 30;
      Instant after = change.getInstant().plusSeconds(random.nextInt(-hoursBefore * 3600, 3600));
      for (int run = 0; run < RUNS_EACH; run++) {
        Instant next = schedule.next(after);
        cases.add(new Case(job, new Query(job.text(), zone, after), next));
        after = next;
      }
    }
    return cases;
  }

  @Test
  void checkPrintsCronsimsTimes() throws Exception {
    List<Map<String, String>> jobs =
        List.of(
            Map.of("name", "导出", "schedule", "30 2 * * *", "time-zone", "Asia/Shanghai"),
            Map.of(
                "name",
                "skipped",
                "schedule",
                "30 2 8-14 mar */7",
                "time-zone",
                "America/New_York"),
            Map.of(
                "name",
                "repeated",
                "schedule",
                "*/30 2 25-31 10 */7",
                "time-zone",
                "Europe/Berlin"),
            Map.of("name", "midnight", "schedule", "0 0 24-30 4 *", "time-zone", "Africa/Cairo"));
    Instant started = Instant.now();
    String output;
    try (var belfry = new Belfry(folder, "one");
        Child check = belfry.set("jobs", jobs).cli("check")) {
      assertThat(check.exitStatus()).as(check.output()).isZero();
      output = check.stdout();
    }
    Instant ended = Instant.now();

    List<Query> queries = new ArrayList<>();
    List<Instant> printed = new ArrayList<>();
    for (Map<String, String> job : jobs) {
      ZoneId zone = ZoneId.of(job.get("time-zone"));
      List<Instant> times = times(output, job.get("name"), zone);
      assertThat(times).as(output).hasSize(3);
      // A run may have fallen due while the command started.
      Instant now = times.get(0).isAfter(ended) ? ended : started;
      Stream.of(now, times.get(0), times.get(1))
          .forEach(after -> queries.add(new Query(job.get("schedule"), zone, after)));
      printed.addAll(times);
    }
    assertThat(printed).as(output).isEqualTo(Cronsim.ask(queries, folder));
  }

  private static List<Instant> times(String output, String job, ZoneId zone) {
    String line = output.lines().filter(l -> l.contains("Job " + job + ":")).findFirst().orElse("");
    assertThat(line).as(output).endsWith("(" + zone + ")");
    return Pattern.compile("([\\d-]{10}) ([\\d:]{5}) ([+-][\\d:]{5})")
        .matcher(line)
        .results()
        .map(time -> OffsetDateTime.parse(time.group(1) + "T" + time.group(2) + time.group(3)))
        .map(OffsetDateTime::toInstant)
        .toList();
  }
}
