package io.belfry.monitor.observe;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.PathNames;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.decide.roster.Observation.Gone;
import io.belfry.monitor.decide.roster.Observation.Goodbye;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.store.ZooKeeperSession.Node;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.data.Stat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Collects one turn's reads into an {@link Observation}. No raw foreign name gets past it. */
final class ObservationBuilder {
  private static final Logger LOG = LoggerFactory.getLogger(ObservationBuilder.class);

  /** What a member's path alone says about it. */
  private record Identity(String seat, String node, String group, String name, boolean foreign) {
    static Identity of(FolderPattern source, String path) {
      List<String> segments = ZKPaths.split(path);
      String group = source.group(segments);
      String child = segments.get(segments.size() - 1);
      String node = HashedKeys.of(source.family(), path);
      MemberId id = MemberId.parse(child);
      if (!source.own() || id.process().isEmpty()) {
        return new Identity(node, node, group, ForeignNames.shown(child), true);
      }
      String seat = HashedKeys.of(group, id.name(), id.process());
      return new Identity(seat, node, group, ForeignNames.clip(id.name()), false);
    }
  }

  private final Map<String, GroupFolder> places = new LinkedHashMap<>();
  private final Set<String> listed = new HashSet<>();
  private final Map<String, MemberNode> present = new LinkedHashMap<>();
  private final Map<String, Gone> gone = new LinkedHashMap<>();
  private final Map<String, Goodbye> goodbyes = new LinkedHashMap<>();

  static String seat(FolderPattern source, String path) {
    return Identity.of(source, path).seat();
  }

  void place(GroupFolder place, boolean complete) {
    places.put(place.key(), place);
    if (complete) {
      listed.add(place.key());
    }
  }

  Optional<GroupFolder> place(String key) {
    return Optional.ofNullable(places.get(key));
  }

  /** A later read of a node replaces an earlier one. */
  void member(FolderPattern source, Node node) {
    Identity identity = Identity.of(source, node.path());
    if (node.missing()) {
      present.remove(identity.node());
      gone.put(identity.node(), new Gone(identity.seat(), identity.node()));
    } else {
      MemberRecord record = MemberRecord.parse(node.data()).orElse(MemberRecord.UNKNOWN);
      gone.remove(identity.node());
      present.put(identity.node(), sighting(source.pattern(), identity, node, record));
    }
  }

  /**
   * Returns the group of a member that crashed. A damaged farewell counts as none: if its member's
   * node goes, that is a death.
   */
  Optional<String> farewell(Node node) {
    Identity identity = Identity.of(FolderPattern.FAREWELLS, node.path());
    Farewell farewell = Farewell.parse(node.data()).orElse(null);
    if (farewell == null || identity.foreign()) {
      LOG.warn("Ignoring a damaged farewell in {}", PathNames.encode(identity.group()));
      return Optional.empty();
    }
    var record = new MemberRecord(farewell.origin(), null, null, List.of());
    goodbyes.put(
        identity.seat(), new Goodbye(sighting(GroupFolder.OWN, identity, node, record), farewell));
    return farewell.clean() ? Optional.empty() : Optional.of(identity.group());
  }

  private static MemberNode sighting(String source, Identity who, Node node, MemberRecord record) {
    Stat stat = node.stat();
    return new MemberNode(
        who.seat(),
        who.node(),
        source,
        who.group(),
        who.name(),
        who.foreign(),
        who.name().equals(record.origin().host() + "-" + record.origin().pid()),
        stat.getCzxid(),
        stat.getEphemeralOwner(),
        Instant.ofEpochMilli(stat.getCtime()),
        record.origin().host(),
        record.stalledSince(),
        record.problems(),
        record.sessionTimeout());
  }

  /** Whether a member may have gone. */
  boolean showsLoss() {
    return !gone.isEmpty() || !listed.isEmpty();
  }

  Stream<String> goneSeats() {
    return gone.values().stream().map(Gone::seat);
  }

  Observation observation() {
    return new Observation(
        List.copyOf(places.values()),
        Set.copyOf(listed),
        List.copyOf(present.values()),
        List.copyOf(gone.values()),
        List.copyOf(goodbyes.values()));
  }
}
