package io.belfry.monitor.observe;

import io.belfry.monitor.decide.Coverage;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.notice.Text;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.MemberNode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs each group in which a death would cause no alert, once per leadership. Owned by the
 * monitor's thread.
 */
final class GroupWarnings {
  private static final Logger LOG = LoggerFactory.getLogger(GroupWarnings.class);
  private static final int NAME_LIMIT = 512;

  private final Policy policy;
  private final Set<String> checked = new HashSet<>();
  private final Set<String> withPersistentNodes = new HashSet<>();

  GroupWarnings(Policy policy) {
    this.policy = policy;
  }

  void check(Observation seen) {
    for (GroupFolder folder : seen.folders()) {
      if (folder.holdsGroup()
          && checked.add(folder.group())
          && !Coverage.covers(policy, folder.group())) {
        LOG.warn(
            "No channel covers the group {}: nobody would hear of a death in it",
            Text.line(folder.group(), NAME_LIMIT));
      }
    }
    for (MemberNode member : seen.present()) {
      if (member.persistent() && withPersistentNodes.add(member.group())) {
        LOG.warn(
            "The group {} has persistent nodes, such as {}. They stay when their process dies, so they are not counted as alive",
            Text.line(member.group(), NAME_LIMIT),
            Text.line(member.name(), NAME_LIMIT));
      }
    }
  }

  /** Forgets the groups that are gone, so that short-lived ones do not pile up. */
  void retain(List<GroupFolder> folders) {
    Set<String> groups = folders.stream().map(GroupFolder::group).collect(Collectors.toSet());
    checked.retainAll(groups);
    withPersistentNodes.retainAll(groups);
  }
}
