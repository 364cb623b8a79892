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

/** Status tells of each group and node whose death nobody would hear of. */
class CoverageTest extends MonitorTestBase {
  static {
    // Lets the server take TTL nodes.
    System.setProperty("zookeeper.extendedTypesEnabled", "true");
  }

  @Test
  void withNoChannelsNoGroupIsCovered() throws Exception {
    rig.channels.clear();
    rig.monitor("m");

    assertThat(uncovered()).containsExactly("spiders");
  }

  @Test
  void aChannelCoversAGroupOnlyIfItTakesTheKindThatTellsOfItsDeaths() throws Exception {
    rig.groups.add(
        new GroupRule("counted", "/counted", 1, Duration.ofHours(1), false, false, false));
    rig.groups.add(new GroupRule("mute", "/mute", 0, Duration.ZERO, false, false, false));
    route(Set.of(), Set.of(MEMBER_DOWN));
    Monitor first = rig.monitor("first");
    assertThat(uncovered()).containsExactly("counted", "mute");
    first.close();

    route(Set.of(), Set.of(GROUP_BELOW_MINIMUM));
    rig.monitor("second");
    MonitorFixture.until(() -> uncovered().equals(List.of("mute", "spiders")));
  }

  @Test
  void aGroupThatIsKnownOnlyByAFarewellIsUncoveredToo() throws Exception {
    route(Set.of("spiders"), Set.of());
    Member job = rig.member("j", rig.zookeeper.hosts()).join();
    MonitorFixture.until(() -> rig.plain.checkExists().forPath("/belfry/members/jobs") != null);
    job.exit(1);
    MonitorFixture.until(() -> rig.plain.checkExists().forPath("/belfry/members/jobs") == null);
    rig.monitor("m");

    rig.awaitMember("down jobs/j");
    assertThat(uncovered()).containsExactly("jobs");
  }

  @Test
  void nodesThatNoSessionOwnsAreNotCountedAsAlive() throws Exception {
    rig.groups.set(0, new GroupRule("spiders", "/ispider", 2, Duration.ZERO, true, false, false));
    rig.create("/ispider/a");
    rig.plain.create().forPath("/ispider/plain");
    rig.plain.create().withMode(CreateMode.CONTAINER).forPath("/ispider/container");
    rig.plain
        .create()
        .withTtl(Duration.ofHours(1).toMillis())
        .withMode(CreateMode.PERSISTENT_WITH_TTL)
        .forPath("/ispider/ttl");
    rig.monitor("m");

    hook.awaitAlert("firing group-below-minimum spiders/");
    assertThat(rig.members())
        .containsExactly(
            "up spiders/a",
            "persistent spiders/container",
            "persistent spiders/plain",
            "persistent spiders/ttl");
    GroupView group = rig.status().groups().get(0);
    assertThat(group.alive()).isEqualTo(1);
    assertThat(group.note()).contains("not counted as alive");

    rig.delete("/ispider/ttl");
    hook.awaitAlert("firing member-down spiders/ttl");
  }

  private void route(Set<String> groups, Set<AlertKind> kinds) {
    var route = new Route(groups, kinds, Duration.ZERO, true, OptionalInt.empty());
    rig.channels.set(0, new NamedChannel("hook", "webhook", route, rig.channels.get(0).channel()));
  }

  private List<String> uncovered() throws InterruptedException {
    return rig.status().groups().stream()
        .filter(GroupView::uncovered)
        .map(GroupView::name)
        .toList();
  }
}
