package io.belfry.push.dispatch;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.push.dispatch.GatewayStatus.State;
import io.belfry.push.registry.GatewayRecord;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GatewayPoolTest {
  private static final int PARTITIONS = 64;
  private static final ProbeResult REFUSED = new ProbeResult.Refused();
  private static final ProbeResult SILENT = new ProbeResult.NoAnswer("timed out");

  private final Map<String, ProbeResult> replies = new HashMap<>();
  private long now;
  private int probes;
  private GatewayPool pool = new GatewayPool(Strategy.LEAST_CONNECTIONS, PARTITIONS, () -> now);

  @Test
  void hasNothingToOfferWithoutGateways() {
    assertThat(pool.assign("alice", Set.of())).isEmpty();
  }

  @Test
  void spreadsABurstInsteadOfSendingItToTheEmptiest() {
    run("a", "b", "c");
    serves("a", 100, 100);
    serves("b", 200, 200);
    pass(200);

    Map<String, Long> counts = assignAll(3000).stream().collect(groupingBy(identity(), counting()));

    assertThat(counts).isEqualTo(Map.of("a", 1000L, "b", 900L, "c", 1100L));
  }

  @Test
  void countsAnAssignmentOnceWhenItArrivesAndForgetsItIfItNeverDoes() {
    run("a", "b");
    serves("b", 15, 15);
    pass(200);
    assertThat(assignAll(10)).containsOnly("a");
    serves("a", 10, 10);
    pass(200);
    assertThat(assignAll(5)).containsOnly("a");

    pass(11_000);
    assertThat(assignAll(5)).containsOnly("a");
  }

  @Test
  void aKilledGatewayIsLeftAndReportedWithinHalfASecondAndUsedAgainAtOnce() {
    run("a", "b");
    replies.put("a", REFUSED);
    pass(300);
    assertThat(assignAll(10)).containsOnly("b");
    assertThat(pool.problems()).isEqualTo(Map.of("a", "Gateway a refuses connections at a:7071"));

    serves("a", 0, 0);
    pass(200);
    assertThat(pool.problems()).isEmpty();
    assertThat(assign("alice")).isEqualTo("a");
  }

  @Test
  void aBriefPauseIsNoFailureButALongOneIs() {
    run("a", "b");
    replies.put("a", SILENT);
    pass(3500);
    assertThat(pool.problems()).isEmpty();
    assertThat(assignAll(10)).containsOnly("b");

    pass(1000);
    assertThat(pool.problems().get("a")).contains("does not answer (timed out)");
  }

  @Test
  void theDispatchersOwnFreezeFailsNoGateway() {
    run("a");
    replies.put("a", SILENT);
    pass(200);
    now += 600_000;
    pass(50);

    assertThat(pool.problems()).isEmpty();
  }

  @Test
  void aDrainIsNoFailureEvenIfZooKeeperNeverSaidSo() {
    run("a", "b");
    replies.put("a", new ProbeResult.Answer("a", false, 5, 5, 0));
    pass(200);
    assertThat(assignAll(10)).containsOnly("b");

    replies.put("a", REFUSED);
    pass(10_000);
    assertThat(pool.problems()).isEmpty();
  }

  @Test
  void aGatewayThatZooKeeperForgotServesForAsLongAsItAnswers() {
    run("a");
    pool.setRegistered(List.of());
    pass(60_000);
    assertThat(assign("alice")).isEqualTo("a");

    replies.put("a", REFUSED);
    pass(300);
    assertThat(pool.statuses()).isEmpty();
    assertThat(pool.problems()).isEmpty();
  }

  @Test
  void offersAnyRegisteredGatewayRatherThanNone() {
    run("a", "b");
    replies.put("b", REFUSED);
    pass(300);
    assertThat(assign("alice", "a")).isEqualTo("a");

    replies.put("a", REFUSED);
    pass(300);
    assertThat(assign("alice", "a", "b")).isIn("a", "b");
  }

  @Test
  void aLateProbeOfAPredecessorSaysNothingOfTheGatewayThatReplacedIt() {
    run("a");
    pool.setRegistered(List.of(record("a", "second")));
    pool.onProbeResult(record("a", "first"), REFUSED);
    pool.onProbeResult(record("a", "first"), REFUSED);

    assertThat(pool.statuses()).extracting(GatewayStatus::state).containsExactly(State.SLOW);
  }

  @Test
  void oneUsersThousandReportsPageNobodyRemoveNothingAndCauseFewProbes() {
    run("a", "b");
    serves("b", 0, 1);
    probes = 0;
    for (int i = 1; i <= 1000; i++) {
      assertThat(assign("mallory", "a")).isEqualTo("b");
      pass(i % 50 == 0 ? 50 : 0);
    }

    assertThat(pool.problems()).isEmpty();
    assertThat(probes).isBetween(20, 26);
    assertThat(assignAll(100)).filteredOn("b"::equals).hasSizeBetween(49, 51);
  }

  @Test
  void threeUsersAgainstAGatewayThatWelcomesNobodyPageButRemoveNothing() {
    run("a", "b");
    reportAgainstA("1", "2", "3");
    assertThat(pool.problems()).as("while no gateway welcomes anybody").isEmpty();

    serves("b", 3, 3);
    pass(400);
    assertThat(pool.problems().get("a")).contains("clients cannot connect at ws://a");
    assertThat(assign("4")).isEqualTo("a");

    pass(120_000);
    assertThat(pool.problems()).containsOnlyKeys("a");
    serves("a", 1, 1);
    pass(200);
    assertThat(pool.problems()).isEmpty();
  }

  @Test
  void reportsCountOnlyWithinOneMinuteWithoutAWelcome() {
    run("a", "b");
    serves("a", 1, 1);
    reportAgainstA("1", "2", "3");
    pass(59_000);
    serves("b", 1, 1);
    pass(200);
    assertThat(pool.problems()).as("it welcomed somebody").isEmpty();

    pass(5000);
    reportAgainstA("4", "5");
    assertThat(pool.problems()).as("the third report is too old").isEmpty();
    reportAgainstA("6");
    assertThat(pool.problems()).containsOnlyKeys("a");
  }

  @Test
  void reportsSoonAfterTheLastWelcomePageOnceTheMinuteIsOver() {
    run("a", "b");
    serves("a", 1, 1);
    pass(10_000);
    reportAgainstA("1", "2", "3");
    serves("b", 3, 3);
    pass(49_000);
    assertThat(pool.problems()).isEmpty();

    pass(2000);
    assertThat(pool.problems()).containsOnlyKeys("a");
  }

  @Test
  void reportsThatOutliveAnOutageOfTheLogOrAPausePageNobody() {
    for (ProbeResult trouble : List.of(new ProbeResult.Answer("a", false, 0, 0, 0), SILENT)) {
      pool = new GatewayPool(Strategy.LEAST_CONNECTIONS, PARTITIONS, () -> now);
      run("a", "b");
      replies.put("a", trouble);
      pass(3000);
      serves("a", 0, 0);
      pass(200);
      reportAgainstA("1", "2", "3");
      serves("b", 3, 3);
      pass(120_000);

      assertThat(pool.problems()).isEmpty();
    }
  }

  @Test
  void aRestartedGatewayIsNotBlamedForItsPredecessor() {
    run("a", "b");
    serves("b", 3, 3);
    replies.put("a", REFUSED);
    pool.setRegistered(List.of(record("b", "first")));
    pass(300);
    serves("a", 0, 0);
    pool.setRegistered(List.of(record("a", "second"), record("b", "first")));
    pass(200);
    reportAgainstA("1", "2", "3");

    assertThat(pool.problems()).isEmpty();
  }

  @Test
  void hashGivesTenGatewaysATenthEachAndLosingOneMovesFewOfTheOthersUsers() {
    var random = new Random(7);
    for (int round = 0; round < 10; round++) {
      String prefix = round == 0 ? "gw-" : "10.0." + random.nextInt(256) + ".";
      String[] names =
          IntStream.rangeClosed(1, 10).mapToObj(i -> prefix + i).toArray(String[]::new);
      pool = new GatewayPool(Strategy.HASH, PARTITIONS, () -> now);
      run(names);
      List<String> before = assignAll(10_000);
      assertThat(before.stream().collect(groupingBy(identity(), counting())).values())
          .hasSize(10)
          .allMatch(users -> users >= 700 && users <= 1300);

      String lost = names[random.nextInt(10)];
      replies.put(lost, REFUSED);
      pass(300);
      List<String> after = assignAll(10_000);
      long moved =
          IntStream.range(0, 10_000)
              .filter(i -> !before.get(i).equals(lost) && !before.get(i).equals(after.get(i)))
              .count();
      assertThat(after).doesNotContain(lost);
      assertThat(moved).as("moved, with %s lost", lost).isLessThan(1000);
    }
  }

  @Test
  void hashLeavesOutAnExcludedOrSlowGatewayAndMovesNobodyElse() {
    pool = new GatewayPool(Strategy.HASH, PARTITIONS, () -> now);
    run("a", "b", "c");
    List<String> before = assignAll(500);
    assertThat(assign("1", before.get(0))).isNotEqualTo(before.get(0));

    replies.put("a", SILENT);
    pass(200);
    List<String> after = assignAll(500);
    assertThat(after).doesNotContain("a");
    assertThat(IntStream.range(0, 500))
        .allMatch(i -> before.get(i).equals("a") || before.get(i).equals(after.get(i)));
  }

  private void run(String... names) {
    pool.setRegistered(Arrays.stream(names).map(name -> record(name, "first")).toList());
    Arrays.stream(names).forEach(name -> serves(name, 0, 0));
    pass(50);
  }

  private void serves(String name, int connections, long welcomed) {
    replies.put(name, new ProbeResult.Answer(name, true, connections, welcomed, 0));
  }

  private void reportAgainstA(String... users) {
    Arrays.stream(users).forEach(user -> assign(user, "a"));
    pass(200);
  }

  /** Moves the clock in the dispatcher's ticks, and answers the probes that fall due. */
  private void pass(long millis) {
    for (long end = now + millis; now < end; ) {
      now += 50;
      for (GatewayRecord gateway : pool.takeDueProbes()) {
        probes++;
        pool.onProbeResult(gateway, replies.get(gateway.name()));
      }
    }
  }

  private String assign(String user, String... excluded) {
    return pool.assign(user, Set.of(excluded)).orElseThrow().name();
  }

  private List<String> assignAll(int users) {
    return IntStream.rangeClosed(1, users)
        .mapToObj(user -> assign(Integer.toString(user)))
        .toList();
  }

  private static GatewayRecord record(String name, String instance) {
    URI probe = URI.create("http://" + name + ":7071/v1/probe");
    return new GatewayRecord(name, instance, "1", "ws://" + name, "http://" + name, null, probe);
  }
}
