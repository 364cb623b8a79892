package io.belfry.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.admin.Status;
import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.channel.webhook.WebhookChannel;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.state.MemberRef;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Relay;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Alerts reach their channel once and in order, whatever befalls the channel or the monitor. */
class DeliveryTest extends MonitorTestBase {
  @Test
  void aReceiverThatRefusesForThirtySecondsGetsFiringThenResolved() throws Exception {
    rig.monitor("m");
    rig.spiders("a");
    hook.close();
    Instant reopen = Instant.now().plusSeconds(30);
    rig.delete("/ispider/a");
    rig.awaitMember("down spiders/a");
    rig.spiders("a");
    MonitorFixture.until(() -> Instant.now().isAfter(reopen));
    assertThat(rig.status().channels().get(0).state()).isEqualTo("failing");
    hook.listen();

    assertThat(rig.wholeStory()).containsExactly(A_DOWN, A_BACK);
  }

  @Test
  void aRestartRepeatsNothingAndStillResolves() throws Exception {
    Monitor first = rig.monitor("m");
    rig.spiders("a");
    rig.delete("/ispider/a");
    hook.awaitAlert(A_DOWN);
    first.close();
    rig.monitor("m");
    rig.spiders("a");

    assertThat(rig.wholeStory()).containsExactly(A_DOWN, A_BACK);
  }

  @Test
  void aResolutionSurvivesTheLossOfTheMonitorThatOwedIt() throws Exception {
    Relay relay = rig.relay();
    Monitor first = rig.monitor("m", relay.address());
    rig.spiders("a");
    rig.delete("/ispider/a");
    hook.awaitAlert(A_DOWN);
    rig.awaitQuiet();
    hook.answerWith(503);
    rig.spiders("a");
    // Cut off first, it can store and hand over nothing: as if it were killed.
    relay.cut();
    first.close();
    hook.answerWith(200);
    rig.monitor("m");

    assertThat(rig.wholeStory()).containsExactly(A_DOWN, A_BACK);
  }

  @Test
  void twoMonitorsAndAReceiverThatIsBusyForAWhileMakeOneNotice() throws Exception {
    rig.monitor("m1");
    rig.monitor("m2");
    rig.spiders("a");
    hook.answerWith(503);
    rig.delete("/ispider/a");
    MonitorFixture.until(() -> hook.requests() >= 3);
    hook.answerWith(200);

    assertThat(rig.wholeStory()).containsExactly(A_DOWN);
  }

  @Test
  void aStandbyTakesOverFromAFrozenLeaderWhichAddsNothingWhenItThaws() throws Exception {
    Relay relay = rig.relay();
    Monitor first = rig.monitor("m1", relay.address());
    Monitor second = rig.monitor("m2");
    rig.spiders("a");
    assertThat(rig.status().monitors()).containsExactly("m1", "m2");
    relay.freeze();
    rig.delete("/ispider/a");
    hook.awaitAlert(A_DOWN);
    relay.mend();
    MonitorFixture.until(() -> rig.status().monitors().equals(List.of("m2", "m1")));

    assertThat(rig.wholeStory()).containsExactly(A_DOWN);
    assertThat(List.of(first.leads(), second.leads())).containsExactly(false, true);
  }

  @Test
  void aPermanentRefusalShowsInStatusAndElsewhereAndTheAlertIsKept() throws Exception {
    Receiver refusing = rig.keep(new Receiver());
    refusing.answerWith(403);
    rig.channels.add(MonitorFixture.webhook("pager", refusing));
    rig.monitor("m");
    rig.spiders("a");
    rig.delete("/ispider/a");

    hook.awaitAlert("firing channel-failing /pager");
    Status.ChannelView pager = rig.status().channels().get(1);
    assertThat(pager.state()).isEqualTo("failing");
    assertThat(pager.lastError()).contains("403");
    assertThat(pager.pending()).isEqualTo(1);

    refusing.answerWith(200);
    rig.desk().channelsWork(List.of("pager"));
    refusing.awaitAlert(A_DOWN);
    hook.awaitAlert("resolved channel-failing /pager");
  }

  @Test
  void aStuckChannelDelaysNoOther() throws Exception {
    Receiver stuck = rig.keep(new Receiver());
    Relay relay = rig.keep(new Relay(URI.create(stuck.url()).getPort()));
    relay.freeze();
    var endpoint = new Endpoint(URI.create("http://" + relay.address()), Duration.ofMinutes(5));
    rig.channels.add(
        0, new NamedChannel("stuck", "webhook", Route.EVERYTHING, new WebhookChannel(endpoint)));
    rig.monitor("m");
    rig.spiders("a");
    rig.delete("/ispider/a");

    assertThat(rig.wholeStory()).containsExactly(A_DOWN);
    assertThat(stuck.requests()).isZero();
    relay.cut();
  }

  @Test
  void aSilenceLetsResolutionsThroughAndItsEndAnnouncesOnlyWhatIsNew() throws Exception {
    rig.monitor("m");
    rig.spiders("a", "b", "c");
    rig.delete("/ispider/a");
    hook.awaitAlert(A_DOWN);
    rig.delete("/ispider/b");
    hook.awaitAlert("firing member-down spiders/b");
    var group = new MemberRef("spiders", null);
    rig.desk().silence(group, Duration.ofHours(1));
    rig.spiders("a");
    rig.delete("/ispider/c");
    rig.awaitMember("down spiders/c");
    assertThat(rig.wholeStory()).containsExactly(A_DOWN, "firing member-down spiders/b", A_BACK);
    assertThat(rig.status().alerts()).filteredOn(Status.AlertView::silenced).hasSize(2);

    // A shorter silence replaces the first, and runs out.
    rig.desk().silence(group, Duration.ofSeconds(1));
    hook.awaitAlert("firing member-down spiders/c");
    assertThat(rig.wholeStory()).hasSize(4);
  }

  @Test
  void onlyAHealthyLeaderCallsTheHeartbeat() throws Exception {
    Receiver leaders = rig.keep(new Receiver());
    Receiver standbys = rig.keep(new Receiver());
    Relay relay = rig.relay();
    rig.heartbeat = new Heartbeat(URI.create(leaders.url()), Duration.ofMillis(100));
    Monitor leader = rig.monitor("m1", relay.address());
    rig.heartbeat = new Heartbeat(URI.create(standbys.url()), Duration.ofMillis(100));
    rig.monitor("m2");
    MonitorFixture.until(() -> leaders.requests() >= 3);
    assertThat(standbys.requests()).isZero();

    relay.cut();
    MonitorFixture.until(() -> leader.trouble().isPresent() && standbys.requests() > 0);
    int calls = leaders.requests();
    MonitorFixture.until(() -> standbys.requests() > 5);
    assertThat(leaders.requests()).isEqualTo(calls);
  }

  @Test
  void anErrorInASendOrInATurnStopsNothing() throws Exception {
    Channel webhook = rig.channels.remove(0).channel();
    var sendFails = new AtomicBoolean(true);
    var turnFails = new AtomicBoolean(true);
    var shortOfMemory =
        new Channel() {
          @Override
          public void send(Notice notice) throws ChannelFailure {
            failOnce(sendFails);
            webhook.send(notice);
          }

          @Override
          public Optional<Duration> refreshEvery() {
            failOnce(turnFails);
            return Optional.empty();
          }
        };
    rig.channels.add(new NamedChannel("hook", "webhook", Route.EVERYTHING, shortOfMemory));
    rig.monitor("m");
    rig.spiders("a");
    rig.delete("/ispider/a");
    assertThat(rig.wholeStory()).containsExactly(A_DOWN);
  }

  private static void failOnce(AtomicBoolean fails) {
    if (fails.getAndSet(false)) {
      throw new OutOfMemoryError("for a moment");
    }
  }
}
