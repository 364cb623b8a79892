package io.belfry.monitor.notice;

import static io.belfry.monitor.notice.AlertKind.JOB_FAILED;
import static io.belfry.monitor.notice.AlertKind.JOB_MISSED;
import static io.belfry.monitor.notice.AlertKind.JOB_OVERDUE;
import static io.belfry.monitor.notice.Language.EN;
import static io.belfry.monitor.notice.Language.ZH;
import static io.belfry.monitor.notice.Notices.NOW;
import static io.belfry.monitor.notice.Notices.SINCE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class JobWordingTest {
  private static final Alert FAILED = job(JOB_FAILED, Facts.NONE.withExitStatus(3).withDeaths(2));
  private static final Alert MISSED = job(JOB_MISSED, Facts.NONE.withPingMayBeLost(true));
  private static final Alert OVERDUE = job(JOB_OVERDUE, Facts.NONE);

  @Test
  void eachFaultSaysWhatItsTimeIs() {
    assertThat(line(EN, FAILED))
        .isEqualTo("Job jobs/export has failed (exit status 3, 2 failures in a row), since T");
    assertThat(line(ZH, FAILED)).isEqualTo("任务 jobs/export 执行失败（退出码 3，连续失败 2 次），始于 T");
    assertThat(line(EN, MISSED.withFacts(Facts.NONE)))
        .isEqualTo("Job jobs/export has missed a run, due at T");
    assertThat(line(ZH, MISSED.withFacts(Facts.NONE))).isEqualTo("任务 jobs/export 未按时执行，应于 T 执行");
    assertThat(line(EN, OVERDUE)).isEqualTo("Job jobs/export has not ended in time, started at T");
    assertThat(line(ZH, OVERDUE)).isEqualTo("任务 jobs/export 未按时结束，开始于 T");
  }

  @Test
  void theSummarySaysThatAPingMayHaveBeenLost() {
    assertThat(Wording.summary(MISSED, EN))
        .endsWith("(Belfry was away at the time, so the ping may have been lost)");
    assertThat(Wording.summary(MISSED, ZH)).endsWith("（当时 Belfry 不可用，上报可能已丢失）");
  }

  @Test
  void aSuccessDoesNotBearTheFactsOfTheFailure() {
    assertThat(line(EN, recovered(FAILED)))
        .isEqualTo("Job jobs/export has succeeded (after 2 failures in a row), at T");
    assertThat(line(ZH, recovered(FAILED))).isEqualTo("任务 jobs/export 已执行成功（此前连续失败 2 次），时间 T");
    assertThat(line(EN, recovered(MISSED))).isEqualTo("Job jobs/export has succeeded, at T");
    assertThat(line(EN, recovered(OVERDUE))).isEqualTo("Job jobs/export has ended, at T");
  }

  @Test
  void anyOtherEndKeepsTheFaultAndBothTimes() {
    assertThat(line(EN, FAILED, recovered(FAILED)))
        .isEqualTo(
            "Over already: Job jobs/export has failed (exit status 3, 2 failures in a row), since T, resolved at T");
    assertThat(line(EN, OVERDUE.resolvedBy(Resolution.forgotten(NOW))))
        .isEqualTo(
            "Forgotten by an operator: Job jobs/export has not ended in time, started at T, resolved at T");
    assertThat(new NoticeText(Notices.of(MISSED, FAILED, recovered(FAILED))).title())
        .isEqualTo("[Belfry] 1 missed, 1 failed and resolved (jobs)");
  }

  private static Alert job(AlertKind kind, Facts facts) {
    return Alert.firing(kind.label(), kind, "jobs", "export", SINCE, facts);
  }

  private static Alert recovered(Alert alert) {
    return alert.resolvedBy(Resolution.recovered(NOW));
  }

  private static String line(Language language, Alert... alerts) {
    NoticeItem item = NoticeItem.of(Notices.of(language, List.of(alerts))).get(0);
    return Wording.line(item, language, Notices.ZONE).replaceAll("2026-\\S+ \\S+ [+-]..:..", "T");
  }
}
