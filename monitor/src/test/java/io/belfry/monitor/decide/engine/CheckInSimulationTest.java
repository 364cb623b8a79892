package io.belfry.monitor.decide.engine;

import static io.belfry.monitor.notice.AlertKind.JOB_FAILED;
import static io.belfry.monitor.notice.AlertKind.JOB_MISSED;
import static io.belfry.monitor.notice.AlertKind.JOB_OVERDUE;
import static io.belfry.monitor.notice.AlertKind.MEMBER_DOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.JobRule;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.schedule.CronSchedule;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.job.Ping;
import io.belfry.monitor.state.table.Journal.Change;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Members over HTTP and jobs, while receivers die, freeze and return, leaders change, and writes
 * break off. Nobody alive is called dead, and each death, failure and missed run is reported once.
 */
class CheckInSimulationTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(8);
  private static final Duration GRACE = Duration.ofSeconds(20);
  private static final List<String> RECEIVERS = List.of("own", "b", "c");

  @Test
  void promisesHold() {
    Map<AlertKind, Integer> total = new EnumMap<>(AlertKind.class);
    for (int seed = 0; seed < 100; seed++) {
      var run = new Run(seed);
      try {
        run.play();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed " + seed + " at " + run.leader.now, e);
      }
      run.opened.forEach(alert -> total.merge(alert.kind(), 1, Integer::sum));
    }
    assertThat(total)
        .as("the runs are eventful")
        .containsOnlyKeys(MEMBER_DOWN, JOB_FAILED, JOB_MISSED, JOB_OVERDUE)
        .allSatisfy((kind, count) -> assertThat(count).isGreaterThan(40));
  }

  /** A member behind a load balancer has no receiver of its own. */
  private record Worker(MemberNode node, String receiver) {}

  private static final class Run {
    private final Random random;
    private final RecordingChannel channel = new RecordingChannel();
    private final SimulatedLeader leader =
        new SimulatedLeader(Tuning.DEFAULT, List.of(), channel.named("hook", Route.EVERYTHING));
    private final SimulatedReceivers receivers = leader.receivers;
    private final List<Worker> alive = new ArrayList<>();
    private final Set<String> died = new HashSet<>();
    private final Map<String, Instant> backAt = new HashMap<>();
    private final List<Alert> opened = new ArrayList<>();

    /** The job's incidents as "kind open" and "kind over", by a model and as stored. */
    private final List<String> expected = new ArrayList<>();

    private final List<String> actual = new ArrayList<>();
    private final Set<AlertKind> open = EnumSet.noneOf(AlertKind.class);
    private Instant leaderBackAt = Instant.MIN;
    private Instant lastEnd = Instant.MIN;
    private int names;
    private boolean running;

    Run(int seed) {
      random = new Random(seed);
      RECEIVERS.forEach(receivers::start);
      var schedule = CronSchedule.parse("* * * * *", ZoneOffset.UTC);
      leader.configure(
          new JobRule("export", "jobs", schedule, null, GRACE, Duration.ofSeconds(15)));
      leader.onStored = this::stored;
      leader.runCycle(units -> units);
    }

    void play() {
      for (int second = 1; second <= 900; second++) {
        boolean calm = second > 800;
        leader.now = leader.now.plusSeconds(1);
        disturbBelfry(calm);
        if (!calm) {
          disturbMembers();
        }
        beat();
        if (second >= 60) {
          runJob(second % 60);
        }
        // The first cycle may break off. A poll takes two more.
        for (int cycle = 0; cycle < 3 && leader.now.isAfter(leaderBackAt); cycle++) {
          boolean breaks = cycle == 0 && !calm && random.nextInt(30) == 0;
          leader.runCycle(units -> breaks ? random.nextInt(units + 1) : units);
          List.copyOf(leader.sending).forEach(leader::deliver);
        }
      }
      leader.run(Duration.ofSeconds(4));
      assertThat(opened)
          .filteredOn(alert -> alert.kind() == MEMBER_DOWN)
          .map(Alert::member)
          .containsExactlyInAnyOrderElementsOf(died);
      assertThat(actual).isEqualTo(expected);
    }

    private void disturbBelfry(boolean calm) {
      for (String name : RECEIVERS) {
        if (leader.now.equals(backAt.get(name))) {
          backAt.remove(name);
          // A frozen one goes on with what it has heard. Its members could not reach it meanwhile.
          var before = receivers.running.get(name);
          receivers.start(name);
          if (before != null) {
            receivers.running.get(name).heard.putAll(before.heard);
          }
        }
      }
      String name = RECEIVERS.get(random.nextInt(RECEIVERS.size()));
      int choice = calm || backAt.containsKey(name) ? -1 : random.nextInt(100);
      if (choice == 0 || choice == 1) {
        backAt.put(name, leader.now.plusSeconds(1 + random.nextInt(18)));
        if (choice == 0) {
          receivers.running.remove(name);
        } else {
          receivers.running.get(name).frozen = true;
        }
      } else if (choice == 2) {
        leader.endLeadership();
        leaderBackAt = leader.now.plusSeconds(random.nextInt(90));
      } else if (choice > 90) {
        leader.reload();
      }
    }

    private void disturbMembers() {
      int choice = random.nextInt(30);
      if (choice < 3) {
        String receiver = choice == 0 ? RECEIVERS.get(random.nextInt(RECEIVERS.size())) : null;
        if (!backAt.containsKey(receiver)) {
          alive.add(new Worker(leader.cluster.lease("crawlers/w" + names++, TIMEOUT), receiver));
        }
      } else if (choice < 6 && !alive.isEmpty()) {
        MemberNode node = alive.remove(random.nextInt(alive.size())).node();
        if (choice == 3) {
          leader.cluster.exit(node, 0);
        } else {
          died.add(node.name());
        }
      }
    }

    private void beat() {
      List<String> up = RECEIVERS.stream().filter(name -> !backAt.containsKey(name)).toList();
      for (Worker worker : alive) {
        if (!up.isEmpty() && (leader.now.getEpochSecond() + worker.node().zxid() / 2) % 5 == 0) {
          String at =
              worker.receiver() == null ? up.get(random.nextInt(up.size())) : worker.receiver();
          if (up.contains(at)) {
            receivers.beat(at, worker.node());
          }
        }
      }
    }

    /** A run starts at :00 or not at all, and ends at :05, or late at :25. */
    private void runJob(int second) {
      if (second == 0 && random.nextInt(6) > 0) {
        running = true;
        ping(Ping.Kind.START);
      } else if (second == 15 && running) {
        expect(JOB_OVERDUE, true);
      } else if (second == 20 && !running && !ranThisMinute()) {
        expect(JOB_MISSED, true);
      } else if (running && (second == 25 || (second == 5 && random.nextInt(6) > 0))) {
        running = false;
        lastEnd = leader.now;
        boolean succeeded = random.nextInt(4) > 0;
        ping(succeeded ? Ping.Kind.SUCCESS : Ping.Kind.FAILURE);
        expect(JOB_OVERDUE, false);
        expect(JOB_FAILED, !succeeded);
        if (succeeded) {
          expect(JOB_MISSED, false);
        }
      }
    }

    private boolean ranThisMinute() {
      return lastEnd.isAfter(leader.now.minus(GRACE));
    }

    private void ping(Ping.Kind kind) {
      for (int attempts = 1 + random.nextInt(2); attempts > 0; attempts--) {
        leader.ping("export", kind, "run" + leader.now.getEpochSecond() / 60, null);
      }
    }

    private void expect(AlertKind kind, boolean isOpen) {
      if (isOpen ? open.add(kind) : open.remove(kind)) {
        expected.add(kind + (isOpen ? " open" : " over"));
      }
    }

    private void stored(Change change) {
      if (!(change.after() instanceof Incident after)) {
        return;
      }
      var before = (Incident) change.before();
      if (before == null) {
        opened.add(after.alert());
      }
      if (after.kind().aboutJob()
          && (before == null || before.unresolved() != after.unresolved())) {
        actual.add(after.kind() + (after.unresolved() ? " open" : " over"));
      } else if (before == null) {
        assertThat(died).as("only the dead are called dead").contains(after.alert().member());
      }
    }
  }
}
