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
    rig.monitor("m");
    rig.spiders("a", "b");
    rig.plain.setACL().withACL(unreadable()).forPath("/ispider");
    hook.awaitAlert("firing group-unreadable spiders/");
    rig.delete("/ispider/a");
    assertThat(rig.wholeStory()).containsExactly("firing group-unreadable spiders/");
    assertThat(rig.status().groups()).anyMatch(group -> group.state().equals("unreadable"));

    rig.plain.setACL().withACL(ZooDefs.Ids.OPEN_ACL_UNSAFE).forPath("/ispider");
    hook.awaitAlert("resolved group-unreadable spiders/");
    assertThat(rig.wholeStory()).hasSize(3).contains(A_DOWN);
  }

  @Test
  void aFolderAboveAStarThatCannotBeListedKillsNobody() throws Exception {
    rig.groups.add(GroupRule.plain("services", "/services/*"));
    rig.create("/services/orders/a");
    rig.monitor("m");
    rig.plain.setACL().withACL(unreadable()).forPath("/services");
    hook.awaitAlert("firing group-unreadable services/");

    assertThat(rig.wholeStory()).hasSize(1);
    assertThat(rig.members()).contains("up services:orders/a");
  }

  @Test
  void aMemberWhoseNodeSendsNoEventsIsStillFoundAndMissed() throws Exception {
    rig.plain.create().forPath("/ispider");
    rig.monitor("m");
    rig.plain.create().withACL(unreadable()).forPath("/ispider/a");
    hook.awaitAlert("firing group-unreadable spiders/");
    assertThat(rig.members()).containsExactly("up spiders/a");
    rig.delete("/ispider/a");

    hook.awaitAlert(A_DOWN);
    hook.awaitAlert("resolved group-unreadable spiders/");
  }

  @Test
  void aGroupOverItsLimitIsReportedByTheLimitsName() throws Exception {
    rig.membersPerGroup = 2;
    for (String name : List.of("a", "b", "c")) {
      rig.create("/ispider/" + name);
    }
    rig.monitor("m");

    assertThat(
            hook.awaitAlert("firing group-unreadable spiders/").json().path("summary").asString())
        .contains("limits.members-per-group");
  }

  @Test
  void aDamagedRecordIsStillAMemberAndADamagedFarewellIsNone() throws Exception {
    rig.monitor("m");
    var id = new MemberId("w", "p1");
    var create = rig.plain.create().creatingParentsIfNeeded().withMode(CreateMode.EPHEMERAL);
    String node = create.forPath(MemberPaths.member("jobs", id, 1), JUNK);
    create.forPath(MemberPaths.members("jobs") + "/@@%", null);
    create.forPath(MemberPaths.farewells("jobs") + "/stray", JUNK);
    String farewell = create.forPath(MemberPaths.farewell("jobs", id), JUNK);
    MonitorFixture.until(() -> rig.plain.checkExists().forPath(farewell) == null);
    rig.awaitMember("up jobs/w");
    rig.awaitMember("up jobs/@@%");
    rig.delete(node);

    assertThat(rig.wholeStory()).containsExactly("firing member-down jobs/w");
  }

  @Test
  void aDamagedStoredRecordIsReportedAndDoesNotStopTheMonitor() throws Exception {
    rig.monitor("m").close();
    rig.plain.create().forPath(RecordType.INCIDENTS.path("junk"), JUNK);
    rig.plain.create().forPath(RecordType.SILENCES.path("junk"), JUNK);
    rig.monitor("m");

    assertThat(rig.wholeStory()).containsExactly("firing state-lost /m");
  }
}
