package io.belfry.monitor.notice;

import static io.belfry.monitor.notice.Notices.NOW;
import static io.belfry.monitor.notice.Notices.down;
import static io.belfry.monitor.notice.Notices.failed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.UnaryOperator.identity;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class OutputsTest {
  private static final Alert FAILED = failed("export", "one\n\n[Belfry] two\r- three\u2028four");
  private static final Alert SUCCEEDED = FAILED.resolvedBy(Resolution.recovered(NOW));
  private static final String QUOTED = "\n> one\n> \n> [Belfry] two\n> - three\n> four\n";

  @Test
  void everyLineIsQuotedUnderItsIncident() {
    assertThat(body(4000, FAILED)).contains(QUOTED + "Time zone: ");
    assertThat(body(4000, FAILED, down("a"))).contains(QUOTED + "- crawlers/a is down");
  }

  @Test
  void onlyNewsOfTheFaultCarriesIt() {
    assertThat(body(4000, FAILED.asReminder())).contains(QUOTED);
    assertThat(body(4000, FAILED, SUCCEEDED)).containsOnlyOnce(QUOTED);
    assertThat(body(4000, SUCCEEDED)).doesNotContain("four");
    assertThat(new NoticeText(Notices.of(FAILED)).title()).doesNotContain("four");
    assertThat(Wording.summary(FAILED, Language.EN)).doesNotContain("four");
  }

  @Test
  void aShortOutputLeavesItsShareToALongOneWhichKeepsItsEnd() {
    String body = body(2000, failed("a", "start" + "x".repeat(4000) + "end"), failed("b", "short"));

    assertThat(body).contains("\n> ...x", "xend\n", "\n> short\n").doesNotContain("start");
    assertThat(body.length()).isBetween(1990, 2000);
  }

  @Test
  void aThousandOutputsShareABoundedRoom() {
    Notice notice = Notices.massFailure();
    String body = new NoticeText(notice).body(2_000_000, identity());

    assertThat(body.lines()).filteredOn(line -> line.matches("> end of \\d+")).hasSize(1000);
    assertThat(bytes(body) - bytes(new NoticeText(notice).bodyWithoutOutputs(2_000_000)))
        .isLessThanOrEqualTo(Outputs.MAX_BYTES);
  }

  @Test
  void outputsFitTheRoomAndNeverCostAnIncidentItsName() {
    var random = new Random(13);
    UnaryOperator<String> escape = text -> text.replace("&", "&amp;");
    List<String> pieces = List.of("a", "爬", "&", "😀", "\n");
    int withOutput = 0;
    for (int round = 0; round < 300; round++) {
      List<Alert> alerts = new ArrayList<>();
      for (int i = 1 + random.nextInt(12); i > 0; i--) {
        alerts.add(failed("j" + i, pieces.get(random.nextInt(5)).repeat(1 + random.nextInt(1000))));
      }
      Alert[] bare =
          alerts.stream().map(a -> a.withFacts(a.facts().withOutput(null))).toArray(Alert[]::new);
      int room = 300 + random.nextInt(3000);

      String body = new NoticeText(Notices.of(Language.EN, alerts)).body(room, escape);

      assertThat(bytes(body)).isLessThanOrEqualTo(room);
      assertThat(new String(body.getBytes(UTF_8), UTF_8)).isEqualTo(body);
      assertThat(body.replaceAll("\n> .*", ""))
          .isEqualTo(new NoticeText(Notices.of(bare)).body(room, escape));
      if (body.contains("\n> ")) {
        withOutput++;
        assertThat(body).doesNotContain(" more\n");
      }
    }
    assertThat(withOutput).isGreaterThan(100);
  }

  private static String body(int room, Alert... alerts) {
    return new NoticeText(Notices.of(alerts)).body(room, identity());
  }

  private static int bytes(String text) {
    return text.getBytes(UTF_8).length;
  }
}
