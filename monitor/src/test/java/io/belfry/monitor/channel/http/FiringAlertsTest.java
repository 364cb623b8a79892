package io.belfry.monitor.channel.http;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class FiringAlertsTest {
  private int minute;
  private final FiringAlerts firing =
      new FiringAlerts(ofMinutes(6), () -> ofMinutes(minute).toNanos());

  @Test
  void anAlertMayEndOnceItHasFiredForALifetime() {
    for (; minute < 9; minute++) {
      firing.posted("a");
      assertThat(firing.remaining("a")).contains(ofMinutes(Math.max(0, 6 - minute)));
    }
    assertThat(firing.remaining("a")).contains(Duration.ZERO);
    firing.forget("a");
    assertThat(firing.remaining("a")).isEmpty();
  }

  @Test
  void anAlertThatRanOutBeginsAnew() {
    firing.posted("kept");
    firing.posted("lapsed");
    minute = 5;
    firing.posted("kept");
    minute = 7;

    assertThat(firing.remaining("lapsed")).isEmpty();
    firing.posted("lapsed");
    assertThat(firing.remaining("lapsed")).contains(ofMinutes(6));
    assertThat(firing.remaining("kept")).contains(Duration.ZERO);
  }
}
