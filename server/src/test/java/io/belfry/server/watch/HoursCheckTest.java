package io.belfry.server.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.Hours;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.Language;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HoursCheckTest {
  private static NamedChannel channel(int from, int to) {
    var hours = new Hours(LocalTime.of(from, 0), LocalTime.of(to, 0), Hours.ALWAYS.days());
    return new NamedChannel(
        "c",
        "webhook",
        new Route(Set.of(), Set.of(), Duration.ZERO, true, OptionalInt.empty(), hours),
        null);
  }

  private static List<String> warnings(NamedChannel... channels) {
    var policy =
        new Policy(
            List.of(),
            List.of(),
            List.of(channels),
            Tuning.DEFAULT,
            Language.EN,
            null,
            ZoneId.of("Asia/Shanghai"));
    return new RouteCheck(policy, List.of()).run().warnings();
  }

  @Test
  void warnsOnlyOfTimesThatNoChannelHas() {
    assertThat(warnings(channel(9, 21), channel(21, 9))).isEmpty();
    assertThat(warnings(channel(9, 21), channel(20, 1)))
        .singleElement()
        .asString()
        .contains("Mon 01:00 to Mon 09:00 (Asia/Shanghai), the first of 7");
  }
}
