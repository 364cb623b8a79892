package io.belfry.monitor.decide.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Silence;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Silences with {@code *}, a host or a later beginning. */
class WideSilencesTest {
  private final RecordingChannel channel = new RecordingChannel();
  private final RecordingChannel broken = new RecordingChannel();
  private final SimulatedLeader leader =
      new SimulatedLeader(
          Tuning.DEFAULT,
          List.of(),
          channel.named("channel", Route.EVERYTHING),
          broken.named("broken", Route.EVERYTHING));

  private void silence(String group, String member, String host, Instant from) {
    leader.silences.add(
        new Silence(
            "s",
            new MemberRef(group, member),
            leader.now,
            leader.now.plus(Duration.ofHours(2)),
            host,
            null,
            null,
            from));
  }

  @ParameterizedTest
  @CsvSource({
    "*, , , gw mon",
    "*, *, *, gw mon",
    "crawl-*, , , gw mon order",
    "crawl-*, news*, , gw mon order shop",
    "dubbo, *er, , gw mon news shop",
    "*, , box-1, gw mon order shop",
    "crawl-b, , box-*, gw mon news order",
    "gateways, *, , mon news order shop"
  })
  void theOthersAreStillReported(String group, String member, String host, String reported) {
    List<MemberNode> members =
        List.of(
            leader.cluster.joinOn("Box-1", "crawl-a/news"),
            leader.cluster.joinOn("box-2", "crawl-b/shop"),
            leader.cluster.joinOn("box-2", "dubbo:Orders/order"),
            leader.cluster.joinOn("box-1", "gateways/gw"),
            leader.cluster.joinOn("box-1", "monitors/mon"));
    silence(group, member, host, null);
    leader.settle();
    members.forEach(leader.cluster::kill);
    leader.settle();

    assertThat(channel.alerts())
        .extracting(Alert::member)
        .containsExactlyInAnyOrder(reported.split(" ", -1));
    leader.run(Duration.ofHours(2));
    assertThat(channel.alerts()).hasSize(members.size());
  }

  @Test
  void aStarNeverCoversBelfryItself() {
    silence("*", "*", null, null);
    broken.failure = ChannelFailure.permanent("wrong password");
    leader.requests.add(new LeaderRequest("r", LeaderRequest.Action.REPORT_LOSS, List.of("m")));
    leader.settle();

    assertThat(channel.newAlerts())
        .containsExactly("firing state-lost m", "firing channel-failing broken");
  }

  @Test
  void aPlannedOneHoldsNothingBackUntilItBeginsAlsoAcrossAChangeOfLeader() {
    List<MemberNode> members = leader.joined("jobs/early", "jobs/late");
    silence("jobs", null, null, leader.now.plus(Duration.ofHours(1)));
    leader.cluster.kill(members.get(0));
    leader.run(Duration.ofMinutes(30));
    leader.restart(Duration.ZERO);
    leader.run(Duration.ofMinutes(31));
    leader.cluster.kill(members.get(1));
    leader.run(Duration.ofMinutes(55));
    assertThat(channel.newAlerts()).containsExactly("firing member-down early");

    leader.run(Duration.ofMinutes(5));
    assertThat(channel.newAlerts()).containsExactly("firing member-down late");
    assertThat(leader.silences).isEmpty();
  }
}
