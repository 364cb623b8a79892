package io.belfry.monitor.decide.engine;

import static io.belfry.monitor.notice.AlertKind.MEMBER_DOWN;
import static io.belfry.monitor.notice.AlertKind.MEMBER_FLAPPING;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.decide.outbox.OutgoingNotice;
import io.belfry.monitor.decide.outbox.SendResults;
import io.belfry.monitor.decide.outbox.SendResults.SendResult;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.table.Journal.Change;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * Random joins, deaths, outages, crashes in mid-write or mid-send, silences, channel failures and
 * steps of the clock. After every step it checks that each death is reported (W1), that nobody
 * alive is called dead and an outage raises one alarm (W3), and that alerts are stored first, kept,
 * and sent in order (W4).
 */
class SimulationTest {
  @Test
  void promisesHoldAfterEveryStep() {
    int deaths = 0;
    int alarms = 0;
    for (int seed = 0; seed < 150; seed++) {
      var run = new Run(seed);
      try {
        run.play(400);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed " + seed + " at " + run.leader.now, e);
      }
      deaths += run.reported.values().stream().mapToInt(n -> n).sum();
      alarms += run.alarms;
    }
    assertThat(deaths).as("the runs are eventful").isGreaterThan(3_000);
    assertThat(alarms).isGreaterThan(100);
  }

  private static final class Run {
    private static final List<String> CHANNELS = List.of("one", "two");

    private final Random random;
    private final SimulatedLeader leader;
    private final Map<String, RecordingChannel> recorders =
        Map.of("one", new RecordingChannel(), "two", new RecordingChannel());
    private final Map<MemberRef, MemberNode> alive = new LinkedHashMap<>();
    private final Set<MemberNode> seen = new HashSet<>();
    private final Map<MemberRef, Integer> died = new HashMap<>();
    private final Map<MemberRef, Integer> diedSeen = new HashMap<>();
    private final Map<MemberRef, Integer> reported = new HashMap<>();
    private final Set<String> everStored = new HashSet<>();
    private final Set<String> muted = new HashSet<>();

    /** The last status that each channel took of each alert, by "channel id". */
    private final Map<String, String> taken = new HashMap<>();

    private final Set<String> mayRepeat = new HashSet<>();
    private final RecordingChannel alarmRecorder = new RecordingChannel();
    private final OutageAlarm alarm;
    private List<SendResult> alarmResults = List.of();
    private boolean disconnected;
    private @Nullable Instant disconnectedSince;
    private int alarms;
    private boolean moving;

    /** Deadlines may come early once storing has broken off while they moved with the clock. */
    private boolean mayRemind;

    Run(int seed) {
      random = new Random(seed);
      Tuning usual = Tuning.DEFAULT;
      var tuning =
          new Tuning(
              3,
              Duration.ofSeconds(seed % 2 * 30L),
              usual.remindEvery(),
              seed % 3 == 0 ? 3 : 1_000,
              Duration.ofMinutes(2),
              usual.zooKeeperAfter(),
              usual.channelAfter(),
              10_000,
              20_000);
      leader =
          new SimulatedLeader(
              tuning,
              List.of(GroupRule.plain("spiders", "/ispider")),
              CHANNELS.stream()
                  .map(n -> recorders.get(n).named(n, Route.EVERYTHING))
                  .toArray(NamedChannel[]::new));
      leader.onStored = this::stored;
      var unpaced =
          new Tuning(
              3,
              Duration.ZERO,
              usual.remindEvery(),
              3,
              usual.flapWindow(),
              usual.zooKeeperAfter(),
              usual.channelAfter(),
              1,
              1);
      List<NamedChannel> channel = List.of(alarmRecorder.named("alarm", Route.EVERYTHING));
      alarm =
          new OutageAlarm(
              new Policy(List.of(), List.of(), channel, unpaced, Language.EN, null, ZoneOffset.UTC),
              "monitor",
              random);
    }

    void play(int steps) {
      for (int i = 0; i < steps; i++) {
        for (int events = random.nextInt(3); events > 0; events--) {
          disturbMembers();
          disturbMonitor();
        }
        step(random.nextInt(12) == 0, random.nextBoolean());
      }
      disconnected = false;
      recorders.values().forEach(recorder -> recorder.failure = null);
      leader.silences.clear();
      for (int i = 0; i < 80; i++) {
        step(false, true);
      }
      for (String id : everStored) {
        CHANNELS.forEach(
            channel -> assertThat(pending(channel, id)).as("pending at the end").isFalse());
      }
      for (Incident incident : leader.stored(Incident.class)) {
        if (incident.unresolved() && incident.memberDead()) {
          assertThat(alive).as("an open death is of the dead").doesNotContainKey(incident.ref());
        }
      }
    }

    private void disturbMembers() {
      var ref = new MemberRef(random.nextBoolean() ? "spiders" : "jobs", "w" + random.nextInt(6));
      MemberNode member = alive.get(ref);
      int choice = random.nextInt(10);
      if (member == null) {
        alive.put(ref, leader.cluster.join(ref.toString()));
      } else if (choice < 2 || (choice < 4 && member.foreign())) {
        leader.cluster.kill(member);
        end(member, seen.contains(member), true);
      } else if (choice < 4) {
        leader.cluster.exit(member, choice - 2);
        end(member, true, choice == 3);
      } else if (choice == 4 && !member.foreign()) {
        MemberNode next = leader.cluster.reconnect(member);
        leader.cluster.kill(member);
        alive.put(ref, next);
        if (seen.contains(member)) {
          seen.add(next);
        }
      }
    }

    private void end(MemberNode member, boolean knowable, boolean death) {
      alive.remove(member.ref());
      if (death) {
        died.merge(member.ref(), 1, Integer::sum);
        diedSeen.merge(member.ref(), knowable ? 1 : 0, Integer::sum);
      }
    }

    private void disturbMonitor() {
      RecordingChannel recorder = recorders.get(CHANNELS.get(random.nextInt(2)));
      switch (random.nextInt(60)) {
        case 0 -> disconnected = true;
        case 1, 2, 3, 4 -> disconnected = false;
        case 5 -> recorder.failure = ChannelFailure.retry("busy");
        case 6 -> recorder.failure = ChannelFailure.permanent("refused");
        case 7, 8, 9, 10, 11, 12 -> recorder.failure = null;
        case 13 -> leader.silence("jobs", null, Duration.ofSeconds(random.nextInt(40)));
        case 14 -> leader.endLeadership();
        case 15 -> crash();
        case 16 -> stepClock(Duration.ofSeconds(random.nextInt(-100_000, 100_000)));
        default -> {}
      }
    }

    private void stepClock(Duration step) {
      leader.stepClock(step);
      moving = true;
      alarm.clockStepped(step, leader.now);
      disconnectedSince = disconnectedSince == null ? null : disconnectedSince.plus(step);
    }

    /** The process dies: a send may or may not get through, and no result is stored. */
    private void crash() {
      List.copyOf(leader.sending).stream().filter(d -> random.nextBoolean()).forEach(this::deliver);
      for (SendResult result : leader.finished) {
        String channel = result.outgoing().channel().name();
        result
            .outgoing()
            .notice()
            .alerts()
            .forEach(alert -> mayRepeat.add(channel + " " + alert.id()));
      }
      leader.sending.clear();
      leader.finished.clear();
      leader.endLeadership();
    }

    private void step(boolean breakInMidWrite, boolean deliver) {
      leader.now = leader.now.plusMillis(1_000 + random.nextInt(2_000));
      if (disconnected) {
        leader.endLeadership();
      } else if (leader.runCycle(units -> breakInMidWrite ? random.nextInt(units + 1) : units)) {
        moving = false;
        seen.addAll(alive.values());
        assertThat(exceeding(diedSeen, reported)).as("W1: not reported").isEmpty();
      } else {
        mayRemind |= moving;
      }
      assertThat(exceeding(reported, died)).as("W3: called dead too often").isEmpty();
      if (deliver) {
        List.copyOf(leader.sending).forEach(this::deliver);
      }
      runOutageAlarm();
    }

    private static List<MemberRef> exceeding(
        Map<MemberRef, Integer> counts, Map<MemberRef, Integer> bounds) {
      return counts.keySet().stream()
          .filter(ref -> counts.get(ref) > bounds.getOrDefault(ref, 0))
          .toList();
    }

    private void runOutageAlarm() {
      String trouble = disconnected ? OutageAlarm.NO_CONNECTION : null;
      alarmResults =
          alarm.step(leader.now, trouble, new SendResults(alarmResults, Set.of())).stream()
              .map(SimulatedLeader::send)
              .toList();
      for (String line : alarmRecorder.newAlerts()) {
        assertThat(line)
            .isEqualTo(
                (alarms++ % 2 == 0 ? "firing" : "recovered") + " zookeeper-unreachable monitor");
      }
      disconnectedSince =
          disconnected ? Objects.requireNonNullElse(disconnectedSince, leader.now) : null;
      boolean due = disconnected && !leader.now.isBefore(disconnectedSince.plusSeconds(15));
      assertThat(alarms % 2 == 1)
          .as("W3: the alarm is on from 15 s until the return")
          .isEqualTo(due);
    }

    private void stored(Change change) {
      if (change.after() instanceof Incident incident) {
        everStored.add(incident.key());
        if (incident.phase() == Incident.Phase.RESOLVED_SILENCED) {
          muted.add(incident.key());
        }
        if (incident.phase() == Incident.Phase.FINISHED) {
          for (String channel : CHANNELS) {
            assertThat(pending(channel, incident.key()))
                .as("W4: kept until %s has it", channel)
                .isFalse();
          }
        }
        if (isNewDeath((Incident) change.before(), incident)) {
          reported.merge(incident.ref(), 1, Integer::sum);
        }
      } else if (change.before() instanceof Incident dropped) {
        assertThat(dropped.phase())
            .as("W4: only history is dropped")
            .isEqualTo(Incident.Phase.FINISHED);
        everStored.remove(dropped.key());
      }
    }

    private static boolean isNewDeath(@Nullable Incident before, Incident after) {
      Integer deaths = after.alert().facts().deaths();
      return after.kind() == MEMBER_FLAPPING
          ? before == null || !deaths.equals(before.alert().facts().deaths())
          : after.kind() == MEMBER_DOWN && before == null && deaths == null;
    }

    private boolean pending(String channel, String id) {
      var incident = (Incident) leader.store.get("incidents/" + id);
      String status = taken.get(channel + " " + id);
      boolean exempt =
          status == null && (muted.contains(id) || channel.equals(incident.alert().member()));
      return !exempt && !incident.alert().status().equals(status);
    }

    private void deliver(OutgoingNotice outgoing) {
      leader.deliver(outgoing);
      if (!leader.finished.get(leader.finished.size() - 1).delivered()) {
        return;
      }
      for (Alert alert : outgoing.notice().alerts()) {
        assertThat(everStored.contains(alert.id())).as("W4: stored before it is sent").isTrue();
        String key = outgoing.channel().name() + " " + alert.id();
        String before = taken.put(key, alert.status());
        if (alert.resolved()) {
          assertThat(before).as("W4: no resolved without a firing").isNotNull();
        }
        if (!mayRepeat.contains(key) && !(mayRemind && alert.reminder())) {
          assertThat(before).as("W4: no repeat").isEqualTo(alert.resolved() ? "firing" : null);
        }
      }
    }
  }
}
