package io.belfry.monitor.observe;

import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.engine.AlertEngine;
import io.belfry.monitor.decide.roster.Observation;
import io.belfry.monitor.state.GroupFolder;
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
 * Follows members and farewells for one term. After the first listing it reads only the nodes that
 * events name, so a death costs the same in a group of any size. Owned by the monitor's thread.
 */
public final class MemberWatcher implements AutoCloseable {
  private static final Duration SURVEY_EVERY = Duration.ofSeconds(5);

  /** How long a client that deletes its node to make it again may take between the two. */
  private static final Duration SECOND_LOOK = Duration.ofMillis(400);

  /** Farewells of unseen members may have piled up with no monitor; each turn takes this many. */
  private static final int STRANGERS_PER_TURN = 2_000;

  private final ZooKeeperSession session;
  private final AlertEngine watchman;
  private final List<FolderPattern> sources;
  private final ChangedPaths changes;
  private final FolderScanner survey;
  private final GroupWarnings warnings;
  private final Runnable wake;
  private final Set<String> unreadFarewells = new LinkedHashSet<>();
  private final List<String> readFarewells = new ArrayList<>();
  private boolean started;
  private long nextSurveyNanos = System.nanoTime();

  public MemberWatcher(
      ZooKeeperSession session, Policy policy, AlertEngine watchman, Runnable wake) {
    this.session = session;
    this.watchman = watchman;
    this.wake = wake;
    sources = sources(policy);
    changes = new ChangedPaths(session, this::matters, wake);
    survey = new FolderScanner(session, policy, watchman);
    warnings = new GroupWarnings(policy);
  }

  private static List<FolderPattern> sources(Policy policy) {
    List<FolderPattern> sources = new ArrayList<>(List.of(FolderPattern.MEMBERS));
    for (GroupRule rule : policy.groups()) {
      if (rule.path() != null) {
        sources.add(new FolderPattern(rule.path(), rule.group()));
      }
    }
    return List.copyOf(sources);
  }

  /** The configured paths, each as far as its first {@code *}. */
  public static List<String> roots(Policy policy) {
    return sources(policy).stream().map(FolderPattern::root).distinct().toList();
  }

  /** Runs on ZooKeeper's event thread. Foreign data is never read, so its changes do not matter. */
  private boolean matters(WatchedEvent event) {
    List<String> path = ZKPaths.split(event.getPath());
    boolean data = event.getType() == EventType.NodeDataChanged;
    return FolderPattern.FAREWELLS.holds(path)
        || sources.stream()
            .anyMatch(s -> s.holds(path) ? s.own() || !data : s.leadsTo(path) && !data);
  }

  public Observation observe(Instant now) throws KeeperException, InterruptedException {
    if (!started) {
      start();
    }
    var findings = new ObservationBuilder();
    Set<String> changed = changes.take();
    boolean due = System.nanoTime() - nextSurveyNanos >= 0;
    for (FolderPattern source : sources) {
      if (due || changed.stream().anyMatch(path -> needsSurvey(source, ZKPaths.split(path)))) {
        survey.run(source, () -> changed.isEmpty() && changes.quiet(), findings);
      }
    }
    if (due) {
      survey.tidy();
      warnings.retain(watchman.places());
      nextSurveyNanos = System.nanoTime() + SURVEY_EVERY.toNanos();
    }
    readMembers(changed, findings, true);
    if (findings.goneSeats().anyMatch(seat -> watchman.mayRegisterAgain(seat, now))) {
      Thread.sleep(SECOND_LOOK.toMillis());
    }
    if (findings.showsLoss()) {
      // A read may show a loss before the event of the farewell or new node that came first.
      session.catchUp();
      readMembers(changes.take(), findings, false);
    }
    readFarewells(findings);
    Observation seen = findings.observation();
    warnings.review(seen);
    return seen;
  }

  /** Watches come before any read, so that nothing falls between the two. */
  private void start() throws KeeperException, InterruptedException {
    changes.watch(FolderPattern.FAREWELLS.root());
    for (String root : sources.stream().map(FolderPattern::root).distinct().toList()) {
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

  private boolean needsSurvey(FolderPattern source, List<String> path) {
    return source.leadsTo(path)
        || (source.holds(path)
            && watchman
                .place(GroupFolder.key(source.pattern(), source.group(path)))
                .filter(place -> place.access() != GroupFolder.Access.MISSING)
                .isEmpty());
  }

  /**
   * Reads the members among these paths, and queues the farewells.
   *
   * @param first false in the second round, whose losses wait for the next turn and its own second
   *     round
   */
  private void readMembers(Set<String> changed, ObservationBuilder findings, boolean first)
      throws KeeperException, InterruptedException {
    for (FolderPattern source : sources) {
      List<String> paths = new ArrayList<>();
      for (String path : changed) {
        List<String> segments = ZKPaths.split(path);
        if (source.holds(segments) && readable(source, segments, findings)) {
          paths.add(path);
        }
        if (!first && needsSurvey(source, segments)) {
          changes.putBack(path);
        }
      }
      session.read(
          paths,
          source.own(),
          node -> {
            if (first || !node.missing()) {
              findings.member(source, node);
            } else {
              changes.putBack(node.path());
            }
          });
    }
    changed.stream()
        .filter(path -> FolderPattern.FAREWELLS.holds(ZKPaths.split(path)))
        .forEach(unreadFarewells::add);
  }

  private boolean readable(FolderPattern source, List<String> member, ObservationBuilder findings) {
    String key = GroupFolder.key(source.pattern(), source.group(member));
    return findings
        .place(key)
        .or(() -> watchman.place(key))
        .filter(place -> place.access() != GroupFolder.Access.UNREADABLE)
        .isPresent();
  }

  private void readFarewells(ObservationBuilder findings)
      throws KeeperException, InterruptedException {
    List<String> paths = new ArrayList<>();
    for (String path : unreadFarewells) {
      if (paths.size() < STRANGERS_PER_TURN
          || watchman.knows(ObservationBuilder.seat(FolderPattern.FAREWELLS, path))) {
        paths.add(path);
      }
    }
    paths.forEach(unreadFarewells::remove);
    session.read(
        paths,
        true,
        node -> {
          if (!node.missing()) {
            findings.farewell(node).ifPresent(group -> survey.addIfUnknown(group, findings));
            readFarewells.add(node.path());
          }
        });
    if (!unreadFarewells.isEmpty()) {
      wake.run();
    }
  }

  /** Deletes the farewells that were observed. Call once what they changed is stored. */
  public void consumeFarewells() {
    readFarewells.forEach(session::discard);
    readFarewells.clear();
  }

  @Override
  public void close() {
    changes.close();
  }
}
