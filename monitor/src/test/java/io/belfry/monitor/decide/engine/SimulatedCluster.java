package io.belfry.monitor.decide.engine;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.Origin;
import io.belfry.member.format.Problem;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.decide.roster.Observation.FarewellNode;
import io.belfry.monitor.decide.roster.Observation.GoneNode;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.lease.Lease;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The members' nodes in a simulated ZooKeeper, and what a watcher would observe of them. */
final class SimulatedCluster {
  private final Map<String, MemberNode> nodes = new LinkedHashMap<>();
  private final Map<String, GoneNode> touched = new LinkedHashMap<>();
  private final List<FarewellNode> farewells = new ArrayList<>();
  private final Map<String, GroupFolder> folders = new LinkedHashMap<>();
  private final Map<String, Lease> leases = new HashMap<>();
  private final Policy policy;
  private long zxid;

  /** What members that join from now on state. */
  @Nullable Duration sessionTimeout;

  SimulatedCluster(Policy policy) {
    this.policy = policy;
    policy.groups().forEach(rule -> folder(rule.pattern(), rule.group()));
  }

  /** Joins "group/name": as a foreign node if the group has a path, else as a new process. */
  MemberNode join(String ref) {
    return put(unregistered(ref, "box"));
  }

  MemberNode joinOn(String host, String ref) {
    return put(unregistered(ref, host));
  }

  /** A process that has no node. A name that begins with its host's is the default name. */
  MemberNode unregistered(String ref, String host) {
    String group = ref.substring(0, ref.indexOf('/'));
    String name = ref.substring(group.length() + 1);
    String pattern = policy.rule(group).pattern();
    boolean foreign = !pattern.equals(GroupFolder.OWN);
    String instanceKey = foreign ? ref : ref + "@" + ++zxid;
    folder(pattern, group);
    return new MemberNode(
        HashedKeys.of(instanceKey),
        HashedKeys.of(instanceKey),
        pattern,
        group,
        name,
        foreign,
        name.startsWith(host + "-"),
        ++zxid,
        zxid,
        Instant.EPOCH,
        foreign ? null : host,
        null,
        List.of(),
        foreign ? null : sessionTimeout);
  }

  /** Joins as a member over HTTP. Its lease's key is its node's. */
  MemberNode lease(String ref, Duration timeout) {
    MemberNode of = unregistered(ref, "box");
    leases.put(of.nodeKey(), new Lease(of.nodeKey(), of.nodeKey(), false));
    return put(
        new MemberNode(
            of.instanceKey(),
            of.nodeKey(),
            of.pattern(),
            of.group(),
            of.name(),
            false,
            false,
            of.zxid(),
            MemberNode.LEASED,
            of.created(),
            of.host(),
            null,
            List.of(),
            timeout));
  }

  void expire(Lease lease) {
    Optional.ofNullable(nodes.get(lease.path())).ifPresent(this::kill);
  }

  /** The same process in a new session. */
  MemberNode reconnect(MemberNode member) {
    return put(copy(member, HashedKeys.of("session" + ++zxid), zxid, null, member.problems()));
  }

  /** A foreign client deletes its node and makes it again in the same session. */
  MemberNode recreate(MemberNode member) {
    return put(copy(member, member.nodeKey(), ++zxid, null, List.of()));
  }

  void state(MemberNode member, @Nullable Instant stalledSince, Problem... problems) {
    put(copy(member, member.nodeKey(), member.zxid(), stalledSince, List.of(problems)));
  }

  void kill(MemberNode member) {
    nodes.remove(member.nodeKey());
    touched.put(member.nodeKey(), new GoneNode(member.instanceKey(), member.nodeKey()));
  }

  void exit(MemberNode member, int status) {
    exitLate(member, status, Duration.ZERO, Duration.ZERO);
  }

  void exitLate(MemberNode member, int status, Duration age, Duration uptime) {
    var farewell = new Farewell(Origin.UNKNOWN, status == 0, status, null, age, uptime);
    farewells.add(
        new FarewellNode(copy(member, member.nodeKey(), ++zxid, null, List.of()), farewell));
    kill(member);
  }

  Observation observe(boolean inFull) {
    List<MemberNode> present = new ArrayList<>();
    List<GoneNode> gone = new ArrayList<>();
    if (inFull) {
      present.addAll(nodes.values());
    } else {
      touched.forEach(
          (node, loss) ->
              Optional.ofNullable(nodes.get(node))
                  .ifPresentOrElse(present::add, () -> gone.add(loss)));
    }
    touched.clear();
    Set<String> listed = inFull ? Set.copyOf(folders.keySet()) : Set.of();
    return new Observation(
        List.copyOf(folders.values()),
        listed,
        present,
        gone,
        List.copyOf(farewells),
        Map.copyOf(leases));
  }

  void consumeFarewells() {
    farewells.clear();
  }

  private void folder(String pattern, String group) {
    var folder =
        new GroupFolder(
            pattern,
            group,
            GroupFolder.Access.WATCHED,
            policy.rule(group).minimum(),
            null,
            false,
            null);
    folders.put(folder.key(), folder);
  }

  private MemberNode put(MemberNode member) {
    nodes.put(member.nodeKey(), member);
    touched.put(member.nodeKey(), new GoneNode(member.instanceKey(), member.nodeKey()));
    return member;
  }

  private static MemberNode copy(
      MemberNode of,
      String node,
      long zxid,
      @Nullable Instant stalledSince,
      List<Problem> problems) {
    return new MemberNode(
        of.instanceKey(),
        node,
        of.pattern(),
        of.group(),
        of.name(),
        of.foreign(),
        of.defaultNamed(),
        zxid,
        of.session(),
        of.created(),
        of.host(),
        stalledSince,
        problems,
        of.sessionTimeout());
  }
}
