package io.belfry.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberPaths;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.store.format.RecordType;
import java.util.Arrays;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;

/** Paths that cannot be read, and records that are damaged. */
class BadInputTest extends MonitorTestBase {
  private static final byte[] JUNK = {(byte) 0xff, '{', 0};

  /** Anyone may change the node, but nobody may read it. */
  private static List<ACL> unreadable() {
    return Arrays.asList(
        new ACL(ZooDefs.Perms.ALL & ~ZooDefs.Perms.READ, ZooDefs.Ids.ANYONE_ID_UNSAFE));
  }

  @Test
  void aPathThatBecomesUnreadableIsReportedAndOtherGroupsGoOn() throws Exception {
    fixture.monitor("m");
    fixture.spiders("a", "b");
    fixture.plain.setACL().withACL(unreadable()).forPath("/ispider");
    hook.awaitAlert("firing group-unreadable spiders/");
    fixture.delete("/ispider/a");
    assertThat(fixture.allAlerts()).containsExactly("firing group-unreadable spiders/");
    assertThat(fixture.status().groups()).anyMatch(group -> group.state().equals("unreadable"));

    fixture.plain.setACL().withACL(ZooDefs.Ids.OPEN_ACL_UNSAFE).forPath("/ispider");
    hook.awaitAlert("resolved group-unreadable spiders/");
    assertThat(fixture.allAlerts()).hasSize(3).contains(A_DOWN);
  }

  @Test
  void aFolderAboveAStarThatCannotBeListedKillsNobody() throws Exception {
    fixture.groups.add(GroupRule.plain("services", "/services/*"));
    fixture.create("/services/orders/a");
    fixture.monitor("m");
    fixture.plain.setACL().withACL(unreadable()).forPath("/services");
    hook.awaitAlert("firing group-unreadable services/");

    assertThat(fixture.allAlerts()).hasSize(1);
    assertThat(fixture.members()).contains("up services:orders/a");
  }

  @Test
  void aMemberWhoseNodeSendsNoEventsIsStillFoundAndItsDeathReported() throws Exception {
    fixture.plain.create().forPath("/ispider");
    fixture.monitor("m");
    fixture.plain.create().withACL(unreadable()).forPath("/ispider/a");
    hook.awaitAlert("firing group-unreadable spiders/");
    assertThat(fixture.members()).containsExactly("up spiders/a");
    fixture.delete("/ispider/a");

    hook.awaitAlert(A_DOWN);
    hook.awaitAlert("resolved group-unreadable spiders/");
  }

  @Test
  void aGroupOverItsLimitIsReportedByTheLimitsName() throws Exception {
    fixture.membersPerGroup = 2;
    for (String name : List.of("a", "b", "c")) {
      fixture.create("/ispider/" + name);
    }
    fixture.monitor("m");

    assertThat(
            hook.awaitAlert("firing group-unreadable spiders/").json().path("summary").asString())
        .contains("limits.members-per-group");
  }

  @Test
  void aDamagedRecordIsStillAMemberAndADamagedFarewellIsNone() throws Exception {
    fixture.monitor("m");
    var id = new MemberId("w", "p1");
    var create = fixture.plain.create().creatingParentsIfNeeded().withMode(CreateMode.EPHEMERAL);
    String node = create.forPath(MemberPaths.member("jobs", id, 1), JUNK);
    create.forPath(MemberPaths.members("jobs") + "/@@%", null);
    create.forPath(MemberPaths.farewells("jobs") + "/stray", JUNK);
    String farewell = create.forPath(MemberPaths.farewell("jobs", id), JUNK);
    MonitorFixture.until(() -> fixture.plain.checkExists().forPath(farewell) == null);
    fixture.awaitMember("up jobs/w");
    fixture.awaitMember("up jobs/@@%");
    fixture.delete(node);

    assertThat(fixture.allAlerts()).containsExactly("firing member-down jobs/w");
  }

  @Test
  void aDamagedStoredRecordIsReportedAndDoesNotStopTheMonitor() throws Exception {
    fixture.monitor("m").close();
    fixture.plain.create().forPath(RecordType.INCIDENTS.path("junk"), JUNK);
    fixture.plain.create().forPath(RecordType.SILENCES.path("junk"), JUNK);
    fixture.monitor("m");

    assertThat(fixture.allAlerts()).containsExactly("firing state-lost /m");
  }
}
