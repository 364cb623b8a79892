package io.belfry.monitor.decide.engine;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.Origin;
import io.belfry.member.format.Problem;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.decide.roster.Observation.Gone;
import io.belfry.monitor.decide.roster.Observation.Goodbye;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.MemberNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The members' side of an imagined ZooKeeper, and what a scout would report of it. */
final class SimulatedCluster {
  private final Map<String, MemberNode> nodes = new LinkedHashMap<>();
  private final Map<String, Gone> touched = new LinkedHashMap<>();
  private final List<Goodbye> farewells = new ArrayList<>();
  private final Map<String, GroupFolder> places = new LinkedHashMap<>();
  private final Policy policy;
  private long zxid;

  /** What members that join from now on state. */
  @Nullable Duration sessionTimeout;

  SimulatedCluster(Policy policy) {
    this.policy = policy;
    policy.groups().forEach(rule -> place(rule.source(), rule.group()));
  }

  /** Joins "group/name": as a foreign node if the group has a path, else as a new process. */
  MemberNode join(String who) {
    return put(unregistered(who, "box"));
  }

  MemberNode joinOn(String host, String who) {
    return put(unregistered(who, host));
  }

  /** A process that has no node. A name that begins with its host's is the default name. */
  MemberNode unregistered(String who, String host) {
    String group = who.substring(0, who.indexOf('/'));
    String name = who.substring(group.length() + 1);
    String source = policy.rule(group).source();
    boolean foreign = !source.equals(GroupFolder.OWN);
    String seat = foreign ? who : who + "@" + ++zxid;
    place(source, group);
    return new MemberNode(
        HashedKeys.of(seat),
        HashedKeys.of(seat),
        source,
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

  /** The same process in a new session. */
  MemberNode reconnect(MemberNode member) {
    return put(copy(member, HashedKeys.of("session" + ++zxid), zxid, null, member.problems()));
  }

  /** A foreign client deletes its node and makes it again in the same session. */
  MemberNode recreate(MemberNode member) {
    return put(copy(member, member.node(), ++zxid, null, List.of()));
  }

  void state(MemberNode member, @Nullable Instant stalledSince, Problem... problems) {
    put(copy(member, member.node(), member.zxid(), stalledSince, List.of(problems)));
  }

  void kill(MemberNode member) {
    nodes.remove(member.node());
    touched.put(member.node(), new Gone(member.seat(), member.node()));
  }

  void exit(MemberNode member, int status) {
    exitLate(member, status, Duration.ZERO, Duration.ZERO);
  }

  void exitLate(MemberNode member, int status, Duration age, Duration uptime) {
    var farewell = new Farewell(Origin.UNKNOWN, status == 0, status, null, age, uptime);
    farewells.add(new Goodbye(copy(member, member.node(), ++zxid, null, List.of()), farewell));
    kill(member);
  }

  Observation observe(boolean inFull) {
    List<MemberNode> present = new ArrayList<>();
    List<Gone> gone = new ArrayList<>();
    if (inFull) {
      present.addAll(nodes.values());
    } else {
      touched.forEach(
          (node, loss) ->
              Optional.ofNullable(nodes.get(node))
                  .ifPresentOrElse(present::add, () -> gone.add(loss)));
    }
    touched.clear();
    Set<String> listed = inFull ? Set.copyOf(places.keySet()) : Set.of();
    return new Observation(
        List.copyOf(places.values()), listed, present, gone, List.copyOf(farewells));
  }

  void consumeFarewells() {
    farewells.clear();
  }

  private void place(String source, String group) {
    var place =
        new GroupFolder(
            source, group, GroupFolder.Access.WATCHED, policy.rule(group).minimum(), null);
    places.put(place.key(), place);
  }

  private MemberNode put(MemberNode member) {
    nodes.put(member.node(), member);
    touched.put(member.node(), new Gone(member.seat(), member.node()));
    return member;
  }

  private static MemberNode copy(
      MemberNode of,
      String node,
      long zxid,
      @Nullable Instant stalledSince,
      List<Problem> problems) {
    return new MemberNode(
        of.seat(),
        node,
        of.source(),
        of.group(),
        of.name(),
        of.foreign(),
        of.unnamed(),
        zxid,
        of.session(),
        of.created(),
        of.host(),
        stalledSince,
        problems,
        of.sessionTimeout());
  }
}
