package io.belfry.server.watch.oncall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.monitor.notice.Language;
import java.time.Instant;
import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OnCallInputTest {
  private static final ZonedDateTime NOW =
      ZonedDateTime.parse("2026-03-01T20:00:30+08:00[Asia/Shanghai]");

  @ParameterizedTest
  @CsvSource({
    "2:00, 2026-03-01T18:00:00Z",
    "２１：３０, 2026-03-01T13:30:00Z",
    "20:00, 2026-03-01T12:00:00Z",
    "2026-03-05 02:00, 2026-03-04T18:00:00Z",
    "2026-03-05 02:00:00 +01:00, 2026-03-05T01:00:00Z",
    "2026-03-05t02:00:00z, 2026-03-05T02:00:00Z",
    "2h, 2026-03-01T14:00:30Z"
  })
  void readsWhenASilenceBegins(String typed, Instant meant) {
    assertThat(StartTime.parse(typed, NOW)).isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tomorrow", "25:00", "2026-02-30 02:00", "2026-03-05", "1772366400"})
  void refusesOtherBeginnings(String typed) {
    assertThatThrownBy(() -> StartTime.parse(typed, NOW)).hasMessageContaining("such as 02:00");
  }

  @ParameterizedTest
  @CsvSource({
    "'zh-CN,zh;q=0.9,en;q=0.8', ZH",
    "'en-US,zh;q=0.5', EN",
    "'ja,ZH-tw;q=0.7', ZH",
    "zh;q=0, EN",
    "'', EN",
    "'-;;=', EN"
  })
  void thePageHasTheLanguageThatTheBrowserPrefers(String header, Language language) {
    assertThat(AckPage.language(header)).isEqualTo(language);
  }
}
