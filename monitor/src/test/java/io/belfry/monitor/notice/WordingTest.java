package io.belfry.monitor.notice;

import static io.belfry.monitor.notice.Notices.NOW;
import static io.belfry.monitor.notice.Notices.SINCE;
import static io.belfry.monitor.notice.Notices.back;
import static io.belfry.monitor.notice.Notices.down;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.UnaryOperator.identity;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class WordingTest {
  private static final Alert CRASH =
      Alert.firing(
          "1",
          AlertKind.MEMBER_DOWN,
          "crawlers",
          "w1",
          SINCE,
          Facts.NONE.withHost("box-7").withExitStatus(137).withLeft(2));

  @Test
  void aDeathSaysWhoWhereHowSinceWhenAndHowManyAreLeft() {
    assertThat(body(Notices.of(CRASH)))
        .isEqualTo(
            "[Belfry] crawlers/w1 is down (host box-7, exit status 137 [SIGKILL, often the out-of-memory killer], 2 left), since 2026-03-01 18:00:00 +08:00\n"
                + "Time zone: Asia/Shanghai\nConsole: https://belfry.example.com/");
    assertThat(Wording.summary(CRASH, Language.ZH))
        .isEqualTo("crawlers/w1 已宕机（主机 box-7，退出码 137［SIGKILL，常见原因是内存不足被系统杀掉］，剩余 2 个）");
  }

  @Test
  void theEndOfAnIncidentSaysHowItEnded() {
    Alert replaced = CRASH.resolvedBy(Resolution.replaced(NOW, "w9"));
    assertThat(title(back("a"))).isEqualTo("[Belfry] crawlers/a is back");
    assertThat(title(down("a"), back("a"))).isEqualTo("[Belfry] crawlers/a died and is back");
    assertThat(title(replaced)).isEqualTo("[Belfry] crawlers/w1 was replaced by w9");
    assertThat(title(CRASH, replaced))
        .isEqualTo("[Belfry] crawlers/w1 died and was replaced by w9");
    assertThat(title(CRASH.resolvedBy(Resolution.forgotten(NOW)))).contains("Forgotten", "w1");
    assertThat(title(CRASH.asReminder())).isEqualTo("[Belfry] Still open: crawlers/w1 is down");
  }

  @ParameterizedTest
  @CsvSource({"143, 143 [SIGTERM]", "-6, -6 [SIGABRT]", "9, 9", "128, 128", "255, 255", "-1, -1"})
  void onlyAStatusThatStandsForASignalNamesOne(int status, String words) {
    assertThat(ExitStatuses.describe(status, Language.EN)).isEqualTo("exit status " + words);
  }

  @Test
  void aRecoveryGivesTheExitStatusOnlyToThoseWhoMissedTheDeath() {
    Alert crash = CRASH.withFacts(CRASH.facts().withDetail("uncaught MemoryError"));
    Alert back = crash.resolvedBy(Resolution.recovered(NOW));
    assertThat(Wording.summary(back, Language.EN))
        .isEqualTo(
            "crawlers/w1 is back; the cause was: uncaught MemoryError (host box-7, 2 present)");
    assertThat(body(Notices.of(crash.resolvedBy(Resolution.replaced(NOW, "w9")))))
        .doesNotContain("137");
    assertThat(body(Notices.of(crash, back))).contains("exit status 137");
  }

  @Test
  void aRunbookComesWholeOrNotAtAllAndOnlyWhileItIsNeeded() {
    String link = "https://wiki.example.com/" + "a".repeat(200);
    Notice one = Notices.of(Language.EN, List.of(CRASH), List.of(), link);
    assertThat(body(one)).contains("\nRunbook: " + link + "\n");
    assertThat(new NoticeText(one).bodyWithoutOutputs(450))
        .contains("w1 is down")
        .doesNotContain("wiki");
    assertThat(body(Notices.of(Language.ZH, List.of(down("a"), down("b")), List.of(), link)))
        .containsOnlyOnce("crawlers 的处理手册：" + link);
    assertThat(body(Notices.of(Language.EN, List.of(back("a")), List.of(), link)))
        .doesNotContain("wiki");
  }

  @Test
  void newDeathsComeBeforeGoodNews() {
    Notice notice = Notices.of(back("a"), down("b").asReminder(), down("c"), down("d"));
    assertThat(body(notice))
        .startsWith("[Belfry] 2 down, 1 still down, 1 resolved (crawlers)\n")
        .containsSubsequence("/c is down", "/d is down", "/b is down", "/a is back");
  }

  @ParameterizedTest
  @EnumSource(AlertKind.class)
  void everyKindIsWordedInBothLanguages(AlertKind kind) {
    Alert firing = Alert.firing("1", kind, "g", "m", SINCE, Facts.NONE.withDetail("100% full"));
    for (Alert alert : List.of(firing, firing.resolvedBy(Resolution.recovered(NOW)))) {
      assertThat(Wording.summary(alert, Language.EN)).matches("\\p{ASCII}+: 100% full");
      assertThat(Wording.summary(alert, Language.ZH))
          .containsPattern("\\p{IsHan}")
          .endsWith("100% full");
    }
  }

  @Test
  void lostStateTellsAWipeFromAnOverflow() {
    assertThat(title(Alert.firing("1", AlertKind.STATE_LOST, null, "m1", SINCE, Facts.NONE)))
        .contains("wiped");
    assertThat(
            title(
                Alert.firing(
                    "1", AlertKind.STATE_LOST, null, "m1", SINCE, Facts.NONE.withDetail("full"))))
        .contains("dropped alerts");
  }

  @Test
  void aNameCannotStartALineOfItsOwn() {
    assertThat(title(down("a\r\nBcc: x@example.com")))
        .isEqualTo("[Belfry] crawlers/a Bcc: x@example.com is down");
  }

  @Test
  void anyNoticeFitsItsRoomAndNamesOrCountsEveryIncident() {
    var random = new Random(7);
    for (int round = 0; round < 200; round++) {
      List<Alert> alerts = new ArrayList<>();
      for (int i = 2 + random.nextInt(40); i > 0; i--) {
        String name =
            i + List.of("a", "爬", "&", "😀").get(random.nextInt(4)).repeat(random.nextInt(300));
        alerts.add(random.nextBoolean() ? down(name) : back(name));
      }
      int room = 400 + random.nextInt(4000);
      Language language = random.nextBoolean() ? Language.EN : Language.ZH;
      Notice notice = Notices.lastToday(Notices.of(language, alerts));

      String body = new NoticeText(notice).body(room, text -> text.replace("&", "&amp;"));
      String single =
          new NoticeText(notice.withAlerts(alerts.subList(0, 1))).body(room, identity());

      assertThat(body.getBytes(UTF_8).length).isLessThanOrEqualTo(room);
      assertThat(single.getBytes(UTF_8).length).isLessThanOrEqualTo(room);
      assertThat(List.of(body, single))
          .allSatisfy(
              text ->
                  assertThat(text)
                      .contains(Phrase.LAST_TODAY.in(language))
                      .endsWith(Notices.CONSOLE));
      Matcher more = Pattern.compile("\n(?:\\.\\.\\. and|……另有) (\\d+)").matcher(body);
      long counted = more.find() ? Long.parseLong(more.group(1)) : 0;
      assertThat(body.lines().filter(line -> line.startsWith("- ")).count() + counted)
          .isEqualTo(alerts.size());
    }
  }

  private static String title(Alert... alerts) {
    return new NoticeText(Notices.of(alerts)).title();
  }

  private static String body(Notice notice) {
    return new NoticeText(notice).body(10_000, identity());
  }
}
