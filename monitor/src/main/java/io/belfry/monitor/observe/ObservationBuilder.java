package io.belfry.monitor.observe;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.PathNames;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.decide.roster.Observation.FarewellNode;
import io.belfry.monitor.decide.roster.Observation.GoneNode;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.lease.Lease;
import io.belfry.monitor.store.ZooKeeperSession.Node;
import java.time.Instant;
import java.util.HashMap;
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

/** Collects one cycle's reads into an {@link Observation}. No raw foreign name gets past it. */
final class ObservationBuilder {
  private static final Logger LOG = LoggerFactory.getLogger(ObservationBuilder.class);

  /** What a member's path alone says about it. */
  private record Identity(
      String instanceKey, String nodeKey, String group, String name, boolean foreign) {
    static Identity of(FolderPattern pattern, String path) {
      List<String> segments = ZKPaths.split(path);
      String group = pattern.groupOf(segments);
      String child = segments.get(segments.size() - 1);
      String node = HashedKeys.of(pattern.family(), path);
      MemberId id = MemberId.parse(child);
      if (!pattern.own() || id.process().isEmpty()) {
        return new Identity(node, node, group, ForeignNames.displayName(child), true);
      }
      String key = MemberNode.instanceKey(group, id);
      return new Identity(key, node, group, ForeignNames.clip(id.name()), false);
    }
  }

  private final Map<String, GroupFolder> folders = new LinkedHashMap<>();
  private final Set<String> listed = new HashSet<>();
  private final Map<String, MemberNode> present = new LinkedHashMap<>();
  private final Map<String, Lease> leases = new HashMap<>();
  private final Map<String, GoneNode> gone = new LinkedHashMap<>();
  private final Map<String, FarewellNode> farewells = new LinkedHashMap<>();

  static String instanceKey(FolderPattern pattern, String path) {
    return Identity.of(pattern, path).instanceKey();
  }

  void addFolder(GroupFolder folder, boolean complete) {
    folders.put(folder.key(), folder);
    if (complete) {
      listed.add(folder.key());
    }
  }

  Optional<GroupFolder> folder(String key) {
    return Optional.ofNullable(folders.get(key));
  }

  /** A later read of a node replaces an earlier one. */
  void addMember(FolderPattern pattern, Node node) {
    Identity identity = Identity.of(pattern, node.path());
    if (node.missing()) {
      present.remove(identity.nodeKey());
      gone.put(identity.nodeKey(), new GoneNode(identity.instanceKey(), identity.nodeKey()));
    } else {
      MemberRecord record = MemberRecord.parse(node.data()).orElse(MemberRecord.UNKNOWN);
      gone.remove(identity.nodeKey());
      long session = node.stat().getEphemeralOwner();
      Optional<Lease> lease =
          identity.foreign() || session != 0 ? Optional.empty() : Lease.at(node.path());
      lease.ifPresent(found -> leases.put(identity.nodeKey(), found));
      present.put(
          identity.nodeKey(),
          toMemberNode(
              pattern.text(),
              identity,
              node,
              lease.isPresent() ? MemberNode.LEASED : session,
              record));
    }
  }

  /**
   * Returns the group of a member that crashed. A damaged farewell counts as none: if its member's
   * node goes, that is a death.
   */
  Optional<String> addFarewell(Node node) {
    Identity identity = Identity.of(FolderPattern.FAREWELLS, node.path());
    Farewell farewell = Farewell.parse(node.data()).orElse(null);
    if (farewell == null || identity.foreign()) {
      LOG.warn("Ignoring a damaged farewell in {}", PathNames.encode(identity.group()));
      return Optional.empty();
    }
    var record = new MemberRecord(farewell.origin(), null, null, List.of());
    farewells.put(
        identity.instanceKey(),
        new FarewellNode(toMemberNode(GroupFolder.OWN, identity, node, 0, record), farewell));
    return farewell.clean() ? Optional.empty() : Optional.of(identity.group());
  }

  private static MemberNode toMemberNode(
      String pattern, Identity id, Node node, long session, MemberRecord record) {
    Stat stat = node.stat();
    return new MemberNode(
        id.instanceKey(),
        id.nodeKey(),
        pattern,
        id.group(),
        id.name(),
        id.foreign(),
        id.name().equals(record.origin().host() + "-" + record.origin().pid()),
        stat.getCzxid(),
        session,
        Instant.ofEpochMilli(stat.getCtime()),
        record.origin().host(),
        record.stalledSince(),
        record.problems(),
        record.sessionTimeout());
  }

  /** Whether a member's node may have been deleted. */
  boolean showsLoss() {
    return !gone.isEmpty() || !listed.isEmpty();
  }

  Stream<String> goneInstanceKeys() {
    return gone.values().stream().map(GoneNode::instanceKey);
  }

  Observation observation() {
    return new Observation(
        List.copyOf(folders.values()),
        Set.copyOf(listed),
        List.copyOf(present.values()),
        List.copyOf(gone.values()),
        List.copyOf(farewells.values()),
        Map.copyOf(leases));
  }
}
