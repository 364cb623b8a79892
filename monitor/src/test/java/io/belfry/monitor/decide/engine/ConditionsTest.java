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

  private final RecordingChannel tape = new RecordingChannel();
  private SimulatedLeader scene = scene();
  private SimulatedCluster world = scene.world;

  private SimulatedLeader scene(GroupRule... groups) {
    return new SimulatedLeader(
        Tuning.DEFAULT, List.of(groups), tape.named("tape", Route.EVERYTHING));
  }

  private List<String> news() {
    scene.settle();
    return tape.news();
  }

  @Test
  void stallsAndProblemsLastWhileTheMemberStatesThem() {
    MemberNode member = scene.joined("jobs/a").get(0);
    world.state(member, scene.now, new Problem("proxy", "3 left", null));
    assertThat(news()).containsExactly("firing member-stalled a", "firing member-problem a");

    world.state(member, null, new Problem("proxy", "none left", null));
    assertThat(news()).containsExactly("recovered member-stalled a");

    world.kill(member);
    assertThat(news()).containsExactly("closed member-problem a", "firing member-down a");
  }

  @Test
  void withDeathsOffOnlyAShortfallThatOutlastsItsGraceIsReported() {
    scene = scene(new GroupRule("pool", "/pool", 2, Duration.ofSeconds(40), false, false, false));
    world = scene.world;
    List<MemberNode> pool = scene.joined("pool/a", "pool/b");
    world.kill(pool.get(0));
    scene.settle();
    world.join("pool/c");
    assertThat(news()).isEmpty();

    world.kill(pool.get(1));
    assertThat(news()).isEmpty();
    assertThat(news()).containsExactly("firing group-below-minimum pool");

    world.join("pool/d");
    assertThat(news()).containsExactly("recovered group-below-minimum pool");
    assertThat(tape.alerts().get(1).facts().left()).isEqualTo(2);
  }

  @Test
  void twoReportsAndTheDeathThatFollowsAreOneIncident() {
    List<MemberNode> members = scene.joined("gateways/gw", "dispatchers/d1", "dispatchers/d2");
    world.state(members.get(1), null, REPORT);
    world.state(members.get(2), null, REPORT);
    scene.run(Duration.ofSeconds(6));
    world.state(members.get(1), null);
    world.state(members.get(2), null);
    scene.run(Duration.ofSeconds(1));
    world.kill(members.get(0));
    scene.run(Duration.ofMinutes(5));
    assertThat(tape.news()).containsExactly("firing gateway-unreachable gw");

    world.join("gateways/gw");
    assertThat(news()).containsExactly("recovered gateway-unreachable gw");
  }

  @Test
  void aGatewayRestartedBeforeItsOldSessionEndsIsStillOneIncident() {
    List<MemberNode> members = scene.joined("gateways/gw", "dispatchers/d1");
    world.state(members.get(1), null, REPORT);
    scene.run(Duration.ofSeconds(1));
    world.join("gateways/gw");
    scene.run(Duration.ofSeconds(2));
    world.state(members.get(1), null);
    scene.run(Duration.ofSeconds(10));
    world.kill(members.get(0));

    assertThat(news())
        .containsExactly("firing gateway-unreachable gw", "recovered gateway-unreachable gw");
  }

  @Test
  void aGatewayThatAnswersAgainRecovers() {
    MemberNode dispatcher = scene.joined("gateways/gw", "dispatchers/d1").get(1);
    world.state(dispatcher, null, REPORT);
    scene.settle();
    world.state(dispatcher, null);

    assertThat(news())
        .containsExactly("firing gateway-unreachable gw", "recovered gateway-unreachable gw");
  }

  @Test
  void aReportAddsNothingToACleanLeaveOrAKnownDeath() {
    List<MemberNode> members = scene.joined("gateways/gw", "dispatchers/d1");
    world.exit(members.get(0), 0);
    world.state(members.get(1), null, REPORT);
    assertThat(news()).isEmpty();

    world.state(members.get(1), null);
    world.kill(scene.joined("gateways/gw").get(0));
    world.state(members.get(1), null, REPORT);
    assertThat(news()).containsExactly("firing member-down gw");
  }

  @Test
  void aStallAtAnImpossibleTimeCountsFromNow() {
    List<MemberNode> members = scene.joined("jobs/a", "jobs/b");
    world.state(members.get(0), Instant.MAX);
    world.state(members.get(1), Instant.MIN);
    Instant now = scene.now;
    scene.settle();
    assertThat(tape.alerts()).extracting(Alert::since).containsExactly(now, now);
  }
}
