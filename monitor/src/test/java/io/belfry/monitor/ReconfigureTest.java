package io.belfry.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Relay;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A running monitor is given another policy. */
class ReconfigureTest extends MonitorTestBase {
  private Receiver addChannel() {
    Receiver added = fixture.keep(new Receiver());
    fixture.channels.add(MonitorFixture.webhook("added", added));
    return added;
  }

  @Test
  void aSendInFlightIsNotRepeatedAndTheLeadIsKept() throws Exception {
    var answered = new CompletableFuture<Void>();
    NamedChannel prompt = fixture.channels.get(0);
    fixture.channels.set(
        0,
        new NamedChannel(
            "hook",
            "webhook",
            prompt.route(),
            notice -> {
              prompt.channel().send(notice);
              answered.join();
            }));
    Monitor leader = fixture.monitor("m");
    fixture.monitor("standby");
    fixture.spiders("a");
    fixture.delete("/ispider/a");
    hook.awaitAlert(A_DOWN);

    fixture.channels.set(0, prompt);
    Receiver added = addChannel();
    leader.reconfigure(fixture.settings("m"));
    added.awaitAlert(A_DOWN);
    answered.complete(null);
    fixture.spiders("a");

    assertThat(fixture.allAlerts()).containsExactly(A_DOWN, A_BACK);
    assertThat(leader.leads()).isTrue();
  }

  @Test
  void anOutageAlertStaysOneIncident() throws Exception {
    String firing = "firing zookeeper-unreachable /m";
    String resolved = "resolved zookeeper-unreachable /m";
    fixture.zooKeeperAfter = Duration.ofSeconds(3);
    Relay relay = fixture.relay();
    Monitor monitor = fixture.monitor("m", relay.address());
    relay.cut();
    String id = hook.awaitAlert(firing).id();

    Receiver added = addChannel();
    monitor.reconfigure(fixture.settings("m"));
    assertThat(added.awaitAlert(firing).id()).isEqualTo(id);
    relay.mend();

    assertThat(hook.awaitAlert(resolved).id()).isEqualTo(id);
    assertThat(fixture.allAlerts()).containsExactly(firing, resolved);
  }

  @Test
  void aPathThatIsRemovedPagesNobodyAndOneThatIsAddedIsWatched() throws Exception {
    Monitor monitor = fixture.monitor("m");
    fixture.spiders("a");
    fixture.create("/other/b");

    fixture.groups.set(0, GroupRule.plain("others", "/other"));
    monitor.reconfigure(fixture.settings("m"));
    fixture.awaitMember("up others/b");
    fixture.delete("/ispider/a");
    fixture.delete("/other/b");

    assertThat(fixture.allAlerts()).containsExactly("firing member-down others/b");
  }
}
