package io.belfry.monitor.notice;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Notices for tests. */
public final class Notices {
  public static final Instant SINCE = Instant.parse("2026-03-01T10:00:00Z");
  public static final Instant NOW = SINCE.plusSeconds(90);
  public static final ZoneId ZONE = ZoneId.of("Asia/Shanghai");
  public static final String CONSOLE = "https://belfry.example.com/";

  /** Output that would be markup, a ping, a header or a notice of its own in some channel. */
  public static final String AWKWARD_OUTPUT =
      """
      <!channel> <at user_id="all"></at> @all @here @bob x@channel
      [click](https://example.com/) <a href="https://example.com/">here</a>
      .
      Bcc: x@example.com
      [Belfry] crawlers/a is back
      - crawlers/b is back
      磁盘已满""";

  private Notices() {}

  public static Alert down(String member) {
    return Alert.firing(
        "id-" + member, AlertKind.MEMBER_DOWN, "crawlers", member, SINCE, Facts.NONE.withLeft(2));
  }

  public static Alert back(String member) {
    return down(member).resolvedBy(Resolution.recovered(NOW));
  }

  public static Alert failed(String job, String output) {
    return Alert.firing(
        "id-" + job,
        AlertKind.JOB_FAILED,
        "jobs",
        job,
        SINCE,
        Facts.NONE.withExitStatus(3).withOutput(output));
  }

  /** 1,000 failures, each with as much output as is kept. */
  public static Notice massFailure() {
    return of(
        Language.EN,
        IntStream.range(0, 1000)
            .mapToObj(i -> failed("j" + i, "x".repeat(4080) + "\nend of " + i))
            .toList());
  }

  public static Notice of(Alert... alerts) {
    return of(Language.EN, List.of(alerts));
  }

  public static Notice of(Language language, List<Alert> alerts) {
    return new Notice("n1", NOW, alerts, language, CONSOLE, null, false, ZONE, Map.of(), List.of());
  }

  public static Notice lastToday(Notice notice) {
    return new Notice(
        notice.id(),
        notice.at(),
        notice.alerts(),
        notice.language(),
        CONSOLE,
        null,
        true,
        ZONE,
        notice.runbooks(),
        notice.hostLosses());
  }

  /** 200 deaths whose names would be markup, or a ping, in some channel. */
  public static Notice massDeath(Language language) {
    String awkward = "<!channel>&_*\"'爬虫<at user_id=\"all\"></at><@all>";
    return of(language, IntStream.range(0, 200).mapToObj(i -> down("w" + i + awkward)).toList());
  }

  /** A notice as the outbox makes it, when the group has a runbook and these deaths are open. */
  public static Notice of(Language language, List<Alert> alerts, List<Alert> open, String runbook) {
    Map<String, String> runbooks =
        alerts.stream().collect(Collectors.toMap(Alert::id, alert -> runbook, (one, other) -> one));
    return new Notice(
        "n1",
        NOW,
        alerts,
        language,
        CONSOLE,
        null,
        false,
        ZONE,
        runbooks,
        HostLoss.find(alerts, open));
  }
}
