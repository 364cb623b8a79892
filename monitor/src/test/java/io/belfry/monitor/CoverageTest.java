package io.belfry.monitor;

import static io.belfry.monitor.notice.AlertKind.GROUP_BELOW_MINIMUM;
import static io.belfry.monitor.notice.AlertKind.MEMBER_DOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.member.Member;
import io.belfry.monitor.admin.Status.GroupView;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.notice.AlertKind;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;

/** Status shows each group and node whose death would cause no alert. */
class CoverageTest extends MonitorTestBase {
  static {
    // Lets the server take TTL nodes.
    System.setProperty("zookeeper.extendedTypesEnabled", "true");
  }

  @Test
  void withNoChannelsNoGroupIsCovered() throws Exception {
    fixture.channels.clear();
    fixture.monitor("m");

    assertThat(uncovered()).containsExactly("spiders");
  }

  @Test
  void aChannelCoversAGroupOnlyIfItTakesTheKindThatReportsItsDeaths() throws Exception {
    fixture.groups.add(
        new GroupRule("counted", "/counted", 1, Duration.ofHours(1), false, false, false));
    fixture.groups.add(new GroupRule("mute", "/mute", 0, Duration.ZERO, false, false, false));
    route(Set.of(), Set.of(MEMBER_DOWN));
    Monitor first = fixture.monitor("first");
    assertThat(uncovered()).containsExactly("counted", "mute");
    first.close();

    route(Set.of(), Set.of(GROUP_BELOW_MINIMUM));
    fixture.monitor("second");
    MonitorFixture.until(() -> uncovered().equals(List.of("mute", "spiders")));
  }

  @Test
  void aGroupThatIsKnownOnlyByAFarewellIsUncoveredToo() throws Exception {
    route(Set.of("spiders"), Set.of());
    Member job = fixture.member("j", fixture.zookeeper.hosts()).join();
    MonitorFixture.until(() -> fixture.plain.checkExists().forPath("/belfry/members/jobs") != null);
    job.exit(1);
    MonitorFixture.until(() -> fixture.plain.checkExists().forPath("/belfry/members/jobs") == null);
    fixture.monitor("m");

    fixture.awaitMember("down jobs/j");
    assertThat(uncovered()).containsExactly("jobs");
  }

  @Test
  void nodesThatNoSessionOwnsAreNotCountedAsAlive() throws Exception {
    fixture.groups.set(
        0, new GroupRule("spiders", "/ispider", 2, Duration.ZERO, true, false, false));
    fixture.create("/ispider/a");
    fixture.plain.create().forPath("/ispider/plain");
    fixture.plain.create().withMode(CreateMode.CONTAINER).forPath("/ispider/container");
    fixture
        .plain
        .create()
        .withTtl(Duration.ofHours(1).toMillis())
        .withMode(CreateMode.PERSISTENT_WITH_TTL)
        .forPath("/ispider/ttl");
    fixture.monitor("m");

    hook.awaitAlert("firing group-below-minimum spiders/");
    assertThat(fixture.members())
        .containsExactly(
            "up spiders/a",
            "persistent spiders/container",
            "persistent spiders/plain",
            "persistent spiders/ttl");
    GroupView group = fixture.status().groups().get(0);
    assertThat(group.alive()).isEqualTo(1);
    assertThat(group.note()).contains("not counted as alive");

    fixture.delete("/ispider/ttl");
    hook.awaitAlert("firing member-down spiders/ttl");
  }

  private void route(Set<String> groups, Set<AlertKind> kinds) {
    var route = new Route(groups, kinds, Duration.ZERO, true, OptionalInt.empty());
    fixture.channels.set(
        0, new NamedChannel("hook", "webhook", route, fixture.channels.get(0).channel()));
  }

  private List<String> uncovered() throws InterruptedException {
    return fixture.status().groups().stream()
        .filter(GroupView::uncovered)
        .map(GroupView::name)
        .toList();
  }
}
