package io.belfry.monitor.decide;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.Origin;
import io.belfry.member.format.Problem;
import io.belfry.monitor.decide.Observation.Gone;
import io.belfry.monitor.decide.Observation.Goodbye;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.Place;
import io.belfry.monitor.state.Sighting;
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
final class World {
  private final Map<String, Sighting> nodes = new LinkedHashMap<>();
  private final Map<String, Gone> touched = new LinkedHashMap<>();
  private final List<Goodbye> farewells = new ArrayList<>();
  private final Map<String, Place> places = new LinkedHashMap<>();
  private final Policy policy;
  private long zxid;

  /** What members that join from now on state. */
  @Nullable Duration sessionTimeout;

  World(Policy policy) {
    this.policy = policy;
    policy.groups().forEach(rule -> place(rule.source(), rule.group()));
  }

  /** Joins "group/name": as a foreign node if the group has a path, else as a new process. */
  Sighting join(String who) {
    return put(unregistered(who, "box"));
  }

  Sighting joinOn(String host, String who) {
    return put(unregistered(who, host));
  }

  /** A process that has no node. A name that begins with its host's is the default name. */
  Sighting unregistered(String who, String host) {
    String group = who.substring(0, who.indexOf('/'));
    String name = who.substring(group.length() + 1);
    String source = policy.rule(group).source();
    boolean foreign = !source.equals(Place.OWN);
    String seat = foreign ? who : who + "@" + ++zxid;
    place(source, group);
    return new Sighting(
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
  Sighting reconnect(Sighting member) {
    return put(copy(member, HashedKeys.of("session" + ++zxid), zxid, null, member.problems()));
  }

  /** A foreign client deletes its node and makes it again in the same session. */
  Sighting recreate(Sighting member) {
    return put(copy(member, member.node(), ++zxid, null, List.of()));
  }

  void state(Sighting member, @Nullable Instant stalledSince, Problem... problems) {
    put(copy(member, member.node(), member.zxid(), stalledSince, List.of(problems)));
  }

  void kill(Sighting member) {
    nodes.remove(member.node());
    touched.put(member.node(), new Gone(member.seat(), member.node()));
  }

  void exit(Sighting member, int status) {
    exitLate(member, status, Duration.ZERO, Duration.ZERO);
  }

  void exitLate(Sighting member, int status, Duration age, Duration uptime) {
    var farewell = new Farewell(Origin.UNKNOWN, status == 0, status, null, age, uptime);
    farewells.add(new Goodbye(copy(member, member.node(), ++zxid, null, List.of()), farewell));
    kill(member);
  }

  Observation observe(boolean inFull) {
    List<Sighting> present = new ArrayList<>();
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
    var place = new Place(source, group, Place.Access.WATCHED, policy.rule(group).minimum(), null);
    places.put(place.key(), place);
  }

  private Sighting put(Sighting member) {
    nodes.put(member.node(), member);
    touched.put(member.node(), new Gone(member.seat(), member.node()));
    return member;
  }

  private static Sighting copy(
      Sighting of, String node, long zxid, @Nullable Instant stalledSince, List<Problem> problems) {
    return new Sighting(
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
