package io.belfry.monitor.observe;

import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.decide.roster.Roster;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.table.Table;
import io.belfry.monitor.store.ChangedPaths;
import io.belfry.monitor.store.ZooKeeperSession;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;

/**
 * Follows members and farewells. After the first listing it reads only the nodes that events name,
 * so a death costs the same in a group of any size. Owned by the monitor's thread.
 */
public final class MemberWatcher implements AutoCloseable {
  private static final Duration SCAN_EVERY = Duration.ofSeconds(5);

  /** How long a client that deletes its node to make it again may take between the two. */
  private static final Duration RECREATE_WAIT = Duration.ofMillis(400);

  /** Farewells of unknown members pile up while no monitor runs. Each cycle reads this many. */
  private static final int UNKNOWN_FAREWELLS_PER_CYCLE = 2_000;

  private final ZooKeeperSession session;
  private final Table<GroupFolder> folders;
  private final Roster roster;
  private final List<FolderPattern> patterns;
  private final ChangedPaths changes;
  private final FolderScanner scanner;
  private final GroupWarnings warnings;
  private final Runnable wake;
  private final Set<String> unreadFarewells = new LinkedHashSet<>();
  private final List<String> readFarewells = new ArrayList<>();
  private boolean started;
  private long nextScanNanos = System.nanoTime();

  public MemberWatcher(
      ZooKeeperSession session,
      Policy policy,
      Table<GroupFolder> folders,
      Roster roster,
      Runnable wake) {
    this.session = session;
    this.folders = folders;
    this.roster = roster;
    this.wake = wake;
    patterns = patterns(policy);
    changes = new ChangedPaths(session, this::relevant, wake);
    scanner = new FolderScanner(session, policy, folders, roster);
    warnings = new GroupWarnings(policy);
  }

  private static List<FolderPattern> patterns(Policy policy) {
    List<FolderPattern> patterns = new ArrayList<>(List.of(FolderPattern.MEMBERS));
    for (GroupRule rule : policy.groups()) {
      if (rule.path() != null) {
        patterns.add(new FolderPattern(rule.path(), rule.group()));
      }
    }
    return List.copyOf(patterns);
  }

  /** The configured paths, each as far as its first {@code *}. */
  public static List<String> roots(Policy policy) {
    return patterns(policy).stream().map(FolderPattern::root).distinct().toList();
  }

  /** Runs on ZooKeeper's event thread. Foreign data is never read, so its changes do not matter. */
  private boolean relevant(WatchedEvent event) {
    List<String> path = ZKPaths.split(event.getPath());
    boolean data = event.getType() == EventType.NodeDataChanged;
    return FolderPattern.FAREWELLS.matchesMember(path)
        || patterns.stream()
            .anyMatch(
                p -> p.matchesMember(path) ? p.own() || !data : p.matchesPrefix(path) && !data);
  }

  public Observation observe(Instant now) throws KeeperException, InterruptedException {
    if (!started) {
      start();
    }
    var builder = new ObservationBuilder();
    Set<String> changed = changes.take();
    boolean due = System.nanoTime() - nextScanNanos >= 0;
    for (FolderPattern pattern : patterns) {
      if (due || changed.stream().anyMatch(path -> needsScan(pattern, ZKPaths.split(path)))) {
        scanner.run(pattern, () -> changed.isEmpty() && changes.quiet(), builder);
      }
    }
    if (due) {
      scanner.prune();
      warnings.retain(folders.all());
      nextScanNanos = System.nanoTime() + SCAN_EVERY.toNanos();
    }
    readMembers(changed, builder, true);
    if (builder.goneInstanceKeys().anyMatch(key -> roster.mayRegisterAgain(key, now))) {
      Thread.sleep(RECREATE_WAIT.toMillis());
    }
    if (builder.showsLoss()) {
      // A read may show a loss before the event of the farewell or new node that came first.
      session.sync();
      readMembers(changes.take(), builder, false);
    }
    readFarewells(builder);
    Observation seen = builder.observation();
    warnings.check(seen);
    return seen;
  }

  /** Watches come before any read, so that nothing falls between the two. */
  private void start() throws KeeperException, InterruptedException {
    changes.watch(FolderPattern.FAREWELLS.root());
    for (String root : patterns.stream().map(FolderPattern::root).distinct().toList()) {
      changes.watch(root);
    }
    for (String folder : FolderPattern.FAREWELLS.expand(session).folders()) {
      try {
        unreadFarewells.addAll(session.childPaths(folder));
      } catch (KeeperException.NoAuthException hidden) {
        // Farewells that cannot be read count as none.
      }
    }
    started = true;
  }

  private boolean needsScan(FolderPattern pattern, List<String> path) {
    return pattern.matchesPrefix(path)
        || (pattern.matchesMember(path)
            && folders
                .get(GroupFolder.key(pattern.text(), pattern.groupOf(path)))
                .filter(folder -> folder.access() != GroupFolder.Access.MISSING)
                .isEmpty());
  }

  /**
   * Reads the members among these paths, and queues the farewells.
   *
   * @param first false in the second round. A deleted node that it finds waits for the next cycle,
   *     so that it gets a second round too
   */
  private void readMembers(Set<String> changed, ObservationBuilder builder, boolean first)
      throws KeeperException, InterruptedException {
    for (FolderPattern pattern : patterns) {
      List<String> paths = new ArrayList<>();
      for (String path : changed) {
        List<String> segments = ZKPaths.split(path);
        if (pattern.matchesMember(segments) && readable(pattern, segments, builder)) {
          paths.add(path);
        }
        if (!first && needsScan(pattern, segments)) {
          changes.putBack(path);
        }
      }
      session.read(
          paths,
          pattern.own(),
          node -> {
            if (first || !node.missing()) {
              builder.addMember(pattern, node);
            } else {
              changes.putBack(node.path());
            }
          });
    }
    changed.stream()
        .filter(path -> FolderPattern.FAREWELLS.matchesMember(ZKPaths.split(path)))
        .forEach(unreadFarewells::add);
  }

  private boolean readable(FolderPattern pattern, List<String> member, ObservationBuilder builder) {
    String key = GroupFolder.key(pattern.text(), pattern.groupOf(member));
    return builder
        .folder(key)
        .or(() -> folders.get(key))
        .filter(folder -> folder.access() != GroupFolder.Access.UNREADABLE)
        .isPresent();
  }

  private void readFarewells(ObservationBuilder builder)
      throws KeeperException, InterruptedException {
    List<String> paths = new ArrayList<>();
    for (String path : unreadFarewells) {
      if (paths.size() < UNKNOWN_FAREWELLS_PER_CYCLE
          || roster.contains(ObservationBuilder.instanceKey(FolderPattern.FAREWELLS, path))) {
        paths.add(path);
      }
    }
    paths.forEach(unreadFarewells::remove);
    session.read(
        paths,
        true,
        node -> {
          if (!node.missing()) {
            builder.addFarewell(node).ifPresent(group -> scanner.addIfUnknown(group, builder));
            readFarewells.add(node.path());
          }
        });
    if (!unreadFarewells.isEmpty()) {
      wake.run();
    }
  }

  /** Deletes the farewells that were observed. Call once what they changed is stored. */
  public void consumeFarewells() {
    readFarewells.forEach(session::deleteAsync);
    readFarewells.clear();
  }

  @Override
  public void close() {
    changes.close();
  }
}
