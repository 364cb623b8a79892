package io.belfry.monitor.notice;

import static io.belfry.monitor.notice.Language.EN;
import static io.belfry.monitor.notice.Language.ZH;
import static io.belfry.monitor.notice.Notices.SINCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.Channels;
import io.belfry.testkit.provider.Provider;
import io.belfry.testkit.provider.StandIn;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostLossTest {
  private static final List<Alert> BOX = deaths("box-7", 15, 1);

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "TWILIO; EN; [Belfry] Host box-7 lost 15 members (crawlers)",
        "TWILIO; ZH; [Belfry] 主机 box-7 上的 15 个成员宕机（crawlers）",
        "WECOM; ZH; [Belfry] 主机 box-7 上的 15 个成员宕机（crawlers）",
        "ALIYUN_SMS; EN; crawlers | box-7 | 15 down on host | 03-01 18:00 +08:00",
        "ALIYUN_SMS; ZH; crawlers | box-7 | 主机上15个成员宕机 | 03-01 18:00 +08:00"
      })
  void theFirstLineNamesTheHost(Provider provider, Language language, String line)
      throws Exception {
    try (var standIn = new StandIn(provider)) {
      Channels.of(provider, standIn.url()).send(notice(language, BOX, BOX));
      assertThat(standIn.texts().get(0).lines()).first().isEqualTo(line);
    }
  }

  @Test
  void deathsThatAnEarlierNoticeBroughtCountToo() {
    assertThat(title(EN, BOX.subList(14, 15), BOX))
        .isEqualTo("[Belfry] Host box-7 lost 15 members (crawlers)");
  }

  @Test
  void otherHostsAndOtherNewsFollow() {
    List<Alert> open =
        Stream.of(deaths("a", 2, 1), deaths("b", 3, 1), BOX).flatMap(List::stream).toList();
    assertThat(title(EN, open, open))
        .isEqualTo("[Belfry] 2 hosts lost 18 members: box-7, b; also 2 down (crawlers)");
    assertThat(title(ZH, open, open)).startsWith("[Belfry] 2 台主机上的 18 个成员宕机：box-7，b；另有2个宕机");
  }

  @Test
  void deathsHoursApartAndRemindersAreNoLoss() {
    List<Alert> apart = deaths("box-7", 3, 3600);
    assertThat(title(EN, apart, apart)).isEqualTo("[Belfry] 3 down (crawlers)");
    assertThat(title(EN, BOX.stream().map(Alert::asReminder).toList(), BOX))
        .isEqualTo("[Belfry] 15 still down (crawlers)");
  }

  private static List<Alert> deaths(String host, int count, int secondsApart) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                Alert.firing(
                    host + i,
                    AlertKind.MEMBER_DOWN,
                    "crawlers",
                    "w" + i,
                    SINCE.plusSeconds((long) i * secondsApart),
                    Facts.NONE.withHost(host)))
        .toList();
  }

  private static Notice notice(Language language, List<Alert> alerts, List<Alert> open) {
    return Notices.of(language, alerts, open, "https://wiki.example.com/");
  }

  private static String title(Language language, List<Alert> alerts, List<Alert> open) {
    return new NoticeText(notice(language, alerts, open)).title();
  }
}
