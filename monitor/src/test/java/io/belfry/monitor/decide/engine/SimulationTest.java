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
import io.belfry.monitor.decide.outbox.SendResults.Receipt;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.Journal.Change;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.MemberRef;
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
        throw new AssertionError("seed " + seed + " at " + run.scene.now, e);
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
    private final SimulatedLeader scene;
    private final Map<String, RecordingChannel> tapes =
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
    private final RecordingChannel alarmTape = new RecordingChannel();
    private final OutageAlarm alarm;
    private List<Receipt> alarmReceipts = List.of();
    private boolean away;
    private @Nullable Instant awaySince;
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
      scene =
          new SimulatedLeader(
              tuning,
              List.of(GroupRule.plain("spiders", "/ispider")),
              CHANNELS.stream()
                  .map(n -> tapes.get(n).named(n, Route.EVERYTHING))
                  .toArray(NamedChannel[]::new));
      scene.onStored = this::stored;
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
      List<NamedChannel> channel = List.of(alarmTape.named("alarm", Route.EVERYTHING));
      alarm =
          new OutageAlarm(
              new Policy(List.of(), channel, unpaced, Language.EN, null, ZoneOffset.UTC),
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
      away = false;
      tapes.values().forEach(tape -> tape.failure = null);
      scene.silences.clear();
      for (int i = 0; i < 80; i++) {
        step(false, true);
      }
      for (String id : everStored) {
        CHANNELS.forEach(channel -> assertThat(owed(channel, id)).as("owed at the end").isFalse());
      }
      for (Incident incident : scene.stored(Incident.class)) {
        if (incident.unresolved() && incident.vacant()) {
          assertThat(alive).as("an open death is of the dead").doesNotContainKey(incident.who());
        }
      }
    }

    private void disturbMembers() {
      var who = new MemberRef(random.nextBoolean() ? "spiders" : "jobs", "w" + random.nextInt(6));
      MemberNode member = alive.get(who);
      int choice = random.nextInt(10);
      if (member == null) {
        alive.put(who, scene.world.join(who.toString()));
      } else if (choice < 2 || (choice < 4 && member.foreign())) {
        scene.world.kill(member);
        end(member, seen.contains(member), true);
      } else if (choice < 4) {
        scene.world.exit(member, choice - 2);
        end(member, true, choice == 3);
      } else if (choice == 4 && !member.foreign()) {
        MemberNode next = scene.world.reconnect(member);
        scene.world.kill(member);
        alive.put(who, next);
        if (seen.contains(member)) {
          seen.add(next);
        }
      }
    }

    private void end(MemberNode member, boolean knowable, boolean death) {
      alive.remove(member.who());
      if (death) {
        died.merge(member.who(), 1, Integer::sum);
        diedSeen.merge(member.who(), knowable ? 1 : 0, Integer::sum);
      }
    }

    private void disturbMonitor() {
      RecordingChannel tape = tapes.get(CHANNELS.get(random.nextInt(2)));
      switch (random.nextInt(60)) {
        case 0 -> away = true;
        case 1, 2, 3, 4 -> away = false;
        case 5 -> tape.failure = ChannelFailure.retry("busy");
        case 6 -> tape.failure = ChannelFailure.permanent("refused");
        case 7, 8, 9, 10, 11, 12 -> tape.failure = null;
        case 13 -> scene.silence("jobs", null, Duration.ofSeconds(random.nextInt(40)));
        case 14 -> scene.endTerm();
        case 15 -> crash();
        case 16 -> stepClock(Duration.ofSeconds(random.nextInt(-100_000, 100_000)));
        default -> {}
      }
    }

    private void stepClock(Duration step) {
      scene.stepClock(step);
      moving = true;
      alarm.clockStepped(step, scene.now);
      awaySince = awaySince == null ? null : awaySince.plus(step);
    }

    /** The process dies: a send may or may not get through, and no receipt is stored. */
    private void crash() {
      List.copyOf(scene.sending).stream().filter(d -> random.nextBoolean()).forEach(this::deliver);
      for (Receipt receipt : scene.receipts) {
        String channel = receipt.dispatch().channel().name();
        receipt
            .dispatch()
            .notice()
            .alerts()
            .forEach(alert -> mayRepeat.add(channel + " " + alert.id()));
      }
      scene.sending.clear();
      scene.receipts.clear();
      scene.endTerm();
    }

    private void step(boolean breakInMidWrite, boolean deliver) {
      scene.now = scene.now.plusMillis(1_000 + random.nextInt(2_000));
      if (away) {
        scene.endTerm();
      } else if (scene.turn(units -> breakInMidWrite ? random.nextInt(units + 1) : units)) {
        moving = false;
        seen.addAll(alive.values());
        assertThat(exceeding(diedSeen, reported)).as("W1: not reported").isEmpty();
      } else {
        mayRemind |= moving;
      }
      assertThat(exceeding(reported, died)).as("W3: called dead too often").isEmpty();
      if (deliver) {
        List.copyOf(scene.sending).forEach(this::deliver);
      }
      soundAlarm();
    }

    private static List<MemberRef> exceeding(
        Map<MemberRef, Integer> counts, Map<MemberRef, Integer> bounds) {
      return counts.keySet().stream()
          .filter(who -> counts.get(who) > bounds.getOrDefault(who, 0))
          .toList();
    }

    private void soundAlarm() {
      String trouble = away ? OutageAlarm.NO_CONNECTION : null;
      alarmReceipts =
          alarm.step(scene.now, trouble, new SendResults(alarmReceipts, Set.of())).stream()
              .map(SimulatedLeader::send)
              .toList();
      for (String line : alarmTape.news()) {
        assertThat(line)
            .isEqualTo(
                (alarms++ % 2 == 0 ? "firing" : "recovered") + " zookeeper-unreachable monitor");
      }
      awaySince = away ? Objects.requireNonNullElse(awaySince, scene.now) : null;
      boolean due = away && !scene.now.isBefore(awaySince.plusSeconds(15));
      assertThat(alarms % 2 == 1)
          .as("W3: the alarm is on from 15 s until the return")
          .isEqualTo(due);
    }

    private void stored(Change change) {
      if (change.after() instanceof Incident incident) {
        everStored.add(incident.key());
        if (incident.phase() == Incident.Phase.MUTED) {
          muted.add(incident.key());
        }
        if (incident.phase() == Incident.Phase.SETTLED) {
          for (String channel : CHANNELS) {
            assertThat(owed(channel, incident.key()))
                .as("W4: kept until %s has it", channel)
                .isFalse();
          }
        }
        if (isNewDeath((Incident) change.before(), incident)) {
          reported.merge(incident.who(), 1, Integer::sum);
        }
      } else if (change.before() instanceof Incident dropped) {
        assertThat(dropped.phase())
            .as("W4: only history is dropped")
            .isEqualTo(Incident.Phase.SETTLED);
        everStored.remove(dropped.key());
      }
    }

    private static boolean isNewDeath(@Nullable Incident before, Incident after) {
      Integer deaths = after.alert().facts().deaths();
      return after.kind() == MEMBER_FLAPPING
          ? before == null || !deaths.equals(before.alert().facts().deaths())
          : after.kind() == MEMBER_DOWN && before == null && deaths == null;
    }

    private boolean owed(String channel, String id) {
      var incident = (Incident) scene.store.get("incidents/" + id);
      String status = taken.get(channel + " " + id);
      boolean exempt =
          status == null && (muted.contains(id) || channel.equals(incident.alert().member()));
      return !exempt && !incident.alert().status().equals(status);
    }

    private void deliver(OutgoingNotice dispatch) {
      scene.deliver(dispatch);
      if (!scene.receipts.get(scene.receipts.size() - 1).delivered()) {
        return;
      }
      for (Alert alert : dispatch.notice().alerts()) {
        assertThat(everStored.contains(alert.id())).as("W4: stored before it is sent").isTrue();
        String key = dispatch.channel().name() + " " + alert.id();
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
