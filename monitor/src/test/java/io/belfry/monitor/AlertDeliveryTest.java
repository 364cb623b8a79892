package io.belfry.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.admin.Status;
import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.channel.http.WebhookChannel;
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

/** Alerts reach their channel once and in order, whatever happens to the channel or the monitor. */
class AlertDeliveryTest extends MonitorTestBase {
  @Test
  void aReceiverThatRefusesForThirtySecondsGetsFiringThenResolved() throws Exception {
    fixture.monitor("m");
    fixture.spiders("a");
    hook.close();
    Instant reopen = Instant.now().plusSeconds(30);
    fixture.delete("/ispider/a");
    fixture.awaitMember("down spiders/a");
    fixture.spiders("a");
    MonitorFixture.until(() -> Instant.now().isAfter(reopen));
    assertThat(fixture.status().channels().get(0).state()).isEqualTo("failing");
    hook.listen();

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, A_BACK);
  }

  @Test
  void aRestartRepeatsNothingAndStillResolves() throws Exception {
    Monitor first = fixture.monitor("m");
    fixture.spiders("a");
    fixture.delete("/ispider/a");
    hook.awaitAlert(A_DOWN);
    first.close();
    fixture.monitor("m");
    fixture.spiders("a");

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, A_BACK);
  }

  @Test
  void aPendingResolutionSurvivesTheLossOfTheMonitor() throws Exception {
    Relay relay = fixture.relay();
    Monitor first = fixture.monitor("m", relay.address());
    fixture.spiders("a");
    fixture.delete("/ispider/a");
    hook.awaitAlert(A_DOWN);
    fixture.awaitQuiet();
    hook.answerWith(503);
    fixture.spiders("a");
    // Cut off first, it can store and hand over nothing: as if it were killed.
    relay.cut();
    first.close();
    hook.answerWith(200);
    fixture.monitor("m");

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, A_BACK);
  }

  @Test
  void twoMonitorsAndAReceiverThatIsBusyForAWhileMakeOneNotice() throws Exception {
    fixture.monitor("m1");
    fixture.monitor("m2");
    fixture.spiders("a");
    hook.answerWith(503);
    fixture.delete("/ispider/a");
    MonitorFixture.until(() -> hook.requests() >= 3);
    hook.answerWith(200);

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN);
  }

  @Test
  void aStandbyTakesOverFromAFrozenLeaderWhichAddsNothingWhenItResumes() throws Exception {
    Relay relay = fixture.relay();
    Monitor first = fixture.monitor("m1", relay.address());
    Monitor second = fixture.monitor("m2");
    fixture.spiders("a");
    assertThat(fixture.status().monitors()).containsExactly("m1", "m2");
    relay.freeze();
    fixture.delete("/ispider/a");
    hook.awaitAlert(A_DOWN);
    relay.mend();
    MonitorFixture.until(() -> fixture.status().monitors().equals(List.of("m2", "m1")));

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN);
    assertThat(List.of(first.leads(), second.leads())).containsExactly(false, true);
  }

  @Test
  void aPermanentRefusalShowsInStatusAndElsewhereAndTheAlertIsKept() throws Exception {
    Receiver refusing = fixture.keep(new Receiver());
    refusing.answerWith(403);
    fixture.channels.add(MonitorFixture.webhook("pager", refusing));
    fixture.monitor("m");
    fixture.spiders("a");
    fixture.delete("/ispider/a");

    hook.awaitAlert("firing channel-failing /pager");
    Status.ChannelView pager = fixture.status().channels().get(1);
    assertThat(pager.state()).isEqualTo("failing");
    assertThat(pager.lastError()).contains("403");
    assertThat(pager.pending()).isEqualTo(1);

    refusing.answerWith(200);
    fixture.admin().channelsWork(List.of("pager"));
    refusing.awaitAlert(A_DOWN);
    hook.awaitAlert("resolved channel-failing /pager");
  }

  @Test
  void aStuckChannelDelaysNoOther() throws Exception {
    Receiver stuck = fixture.keep(new Receiver());
    Relay relay = fixture.keep(new Relay(URI.create(stuck.url()).getPort()));
    relay.freeze();
    var endpoint = new Endpoint(URI.create("http://" + relay.address()), Duration.ofMinutes(5));
    fixture.channels.add(
        0, new NamedChannel("stuck", "webhook", Route.EVERYTHING, new WebhookChannel(endpoint)));
    fixture.monitor("m");
    fixture.spiders("a");
    fixture.delete("/ispider/a");

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN);
    assertThat(stuck.requests()).isZero();
    relay.cut();
  }

  @Test
  void aSilenceLetsResolutionsThroughAndItsEndAnnouncesOnlyWhatIsNew() throws Exception {
    fixture.monitor("m");
    fixture.spiders("a", "b", "c");
    fixture.delete("/ispider/a");
    hook.awaitAlert(A_DOWN);
    fixture.delete("/ispider/b");
    hook.awaitAlert("firing member-down spiders/b");
    var group = new MemberRef("spiders", null);
    fixture.silence(group, Duration.ofHours(1));
    fixture.spiders("a");
    fixture.delete("/ispider/c");
    fixture.awaitMember("down spiders/c");
    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, "firing member-down spiders/b", A_BACK);
    assertThat(fixture.status().alerts()).filteredOn(Status.AlertView::silenced).hasSize(2);

    // A shorter silence replaces the first, and runs out.
    fixture.silence(group, Duration.ofSeconds(1));
    hook.awaitAlert("firing member-down spiders/c");
    assertThat(fixture.allAlerts()).hasSize(4);
  }

  @Test
  void onlyAHealthyLeaderCallsTheHeartbeat() throws Exception {
    Receiver leaders = fixture.keep(new Receiver());
    Receiver standbys = fixture.keep(new Receiver());
    Relay relay = fixture.relay();
    fixture.heartbeat = new Heartbeat(URI.create(leaders.url()), Duration.ofMillis(100));
    Monitor leader = fixture.monitor("m1", relay.address());
    fixture.heartbeat = new Heartbeat(URI.create(standbys.url()), Duration.ofMillis(100));
    fixture.monitor("m2");
    MonitorFixture.until(() -> leaders.requests() >= 3);
    assertThat(standbys.requests()).isZero();

    relay.cut();
    MonitorFixture.until(() -> leader.trouble().isPresent() && standbys.requests() > 0);
    int calls = leaders.requests();
    MonitorFixture.until(() -> standbys.requests() > 5);
    assertThat(leaders.requests()).isEqualTo(calls);
  }

  @Test
  void anErrorInASendOrInACycleStopsNothing() throws Exception {
    Channel webhook = fixture.channels.remove(0).channel();
    var sendFails = new AtomicBoolean(true);
    var cycleFails = new AtomicBoolean(true);
    var shortOfMemory =
        new Channel() {
          @Override
          public void send(Notice notice) throws ChannelFailure {
            failOnce(sendFails);
            webhook.send(notice);
          }

          @Override
          public Optional<Duration> refreshEvery() {
            failOnce(cycleFails);
            return Optional.empty();
          }
        };
    fixture.channels.add(new NamedChannel("hook", "webhook", Route.EVERYTHING, shortOfMemory));
    fixture.monitor("m");
    fixture.spiders("a");
    fixture.delete("/ispider/a");
    assertThat(fixture.allAlerts()).containsExactly(A_DOWN);
  }

  private static void failOnce(AtomicBoolean fails) {
    if (fails.getAndSet(false)) {
      throw new OutOfMemoryError("for a moment");
    }
  }
}
