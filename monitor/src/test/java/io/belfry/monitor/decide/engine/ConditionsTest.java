package io.belfry.monitor.decide.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.member.format.Problem;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.state.MemberNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Stalls, problems, minimums and unreachable gateways. */
class ConditionsTest {
  private static final Problem REPORT =
      new Problem("gw", "no answer", new Problem.Peer("gateways", "gw"));

  private final RecordingChannel recorder = new RecordingChannel();
  private SimulatedLeader leader = leader();
  private SimulatedCluster cluster = leader.cluster;

  private SimulatedLeader leader(GroupRule... groups) {
    return new SimulatedLeader(
        Tuning.DEFAULT, List.of(groups), recorder.named("recorder", Route.EVERYTHING));
  }

  private List<String> newAlerts() {
    leader.settle();
    return recorder.newAlerts();
  }

  @Test
  void stallsAndProblemsLastWhileTheMemberStatesThem() {
    MemberNode member = leader.joined("jobs/a").get(0);
    cluster.state(member, leader.now, new Problem("proxy", "3 left", null));
    assertThat(newAlerts()).containsExactly("firing member-stalled a", "firing member-problem a");

    cluster.state(member, null, new Problem("proxy", "none left", null));
    assertThat(newAlerts()).containsExactly("recovered member-stalled a");

    cluster.kill(member);
    assertThat(newAlerts()).containsExactly("closed member-problem a", "firing member-down a");
  }

  @Test
  void withDeathsOffOnlyAShortfallThatOutlastsItsGraceIsReported() {
    leader = leader(new GroupRule("pool", "/pool", 2, Duration.ofSeconds(40), false, false, false));
    cluster = leader.cluster;
    List<MemberNode> pool = leader.joined("pool/a", "pool/b");
    cluster.kill(pool.get(0));
    leader.settle();
    cluster.join("pool/c");
    assertThat(newAlerts()).isEmpty();

    cluster.kill(pool.get(1));
    assertThat(newAlerts()).isEmpty();
    assertThat(newAlerts()).containsExactly("firing group-below-minimum pool");

    cluster.join("pool/d");
    assertThat(newAlerts()).containsExactly("recovered group-below-minimum pool");
    assertThat(recorder.alerts().get(1).facts().left()).isEqualTo(2);
  }

  @Test
  void twoReportsAndTheDeathThatFollowsAreOneIncident() {
    List<MemberNode> members = leader.joined("gateways/gw", "dispatchers/d1", "dispatchers/d2");
    cluster.state(members.get(1), null, REPORT);
    cluster.state(members.get(2), null, REPORT);
    leader.run(Duration.ofSeconds(6));
    cluster.state(members.get(1), null);
    cluster.state(members.get(2), null);
    leader.run(Duration.ofSeconds(1));
    cluster.kill(members.get(0));
    leader.run(Duration.ofMinutes(5));
    assertThat(recorder.newAlerts()).containsExactly("firing gateway-unreachable gw");

    cluster.join("gateways/gw");
    assertThat(newAlerts()).containsExactly("recovered gateway-unreachable gw");
  }

  @Test
  void aGatewayRestartedBeforeItsOldSessionEndsIsStillOneIncident() {
    List<MemberNode> members = leader.joined("gateways/gw", "dispatchers/d1");
    cluster.state(members.get(1), null, REPORT);
    leader.run(Duration.ofSeconds(1));
    cluster.join("gateways/gw");
    leader.run(Duration.ofSeconds(2));
    cluster.state(members.get(1), null);
    leader.run(Duration.ofSeconds(10));
    cluster.kill(members.get(0));

    assertThat(newAlerts())
        .containsExactly("firing gateway-unreachable gw", "recovered gateway-unreachable gw");
  }

  @Test
  void aGatewayThatAnswersAgainRecovers() {
    MemberNode dispatcher = leader.joined("gateways/gw", "dispatchers/d1").get(1);
    cluster.state(dispatcher, null, REPORT);
    leader.settle();
    cluster.state(dispatcher, null);

    assertThat(newAlerts())
        .containsExactly("firing gateway-unreachable gw", "recovered gateway-unreachable gw");
  }

  @Test
  void aReportAddsNothingToACleanLeaveOrAKnownDeath() {
    List<MemberNode> members = leader.joined("gateways/gw", "dispatchers/d1");
    cluster.exit(members.get(0), 0);
    cluster.state(members.get(1), null, REPORT);
    assertThat(newAlerts()).isEmpty();

    cluster.state(members.get(1), null);
    cluster.kill(leader.joined("gateways/gw").get(0));
    cluster.state(members.get(1), null, REPORT);
    assertThat(newAlerts()).containsExactly("firing member-down gw");
  }

  @Test
  void aStallAtAnImpossibleTimeCountsFromNow() {
    List<MemberNode> members = leader.joined("jobs/a", "jobs/b");
    cluster.state(members.get(0), Instant.MAX);
    cluster.state(members.get(1), Instant.MIN);
    Instant now = leader.now;
    leader.settle();
    assertThat(recorder.alerts()).extracting(Alert::since).containsExactly(now, now);
  }
}
