package io.belfry.monitor.decide.incident;

import static io.belfry.monitor.notice.AlertKind.MEMBER_FLAPPING;

import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberRef;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts each name's recent deaths. A new leader counts again from the incidents that are kept. */
final class FlapDetector {
  private record Death(MemberRef ref, Instant at) {}

  private static final int MAX_DEATHS = 50_000;

  private final Duration window;
  private final Deque<Death> deaths = new ArrayDeque<>();
  private final Map<MemberRef, Integer> counts = new HashMap<>();
  private final Set<MemberRef> down = new HashSet<>();

  FlapDetector(Duration window, List<Incident> known) {
    this.window = window;
    known.stream()
        .filter(incident -> incident.memberDead() && incident.kind() != MEMBER_FLAPPING)
        .filter(incident -> !DeathIncidents.LEFT_CLEANLY.equals(incident.alert().facts().detail()))
        .forEach(incident -> count(incident.stableRef(), incident.changed()));
  }

  /**
   * Returns how many deaths the name has had within the window, with this one. Deaths with no
   * restart between them are no loop, but several members that share a name or a host.
   */
  int died(MemberRef ref, Instant now) {
    while (deaths.size() >= MAX_DEATHS
        || (!deaths.isEmpty() && deaths.getFirst().at().plus(window).isBefore(now))) {
      MemberRef oldest = deaths.removeFirst().ref();
      if (counts.computeIfPresent(oldest, (name, n) -> n == 1 ? null : n - 1) == null) {
        down.remove(oldest);
      }
    }
    return down.add(ref) ? count(ref, now) : 1;
  }

  void continueFrom(FlapDetector previous) {
    deaths.clear();
    counts.clear();
    previous.deaths.forEach(death -> count(death.ref(), death.at()));
    down.addAll(previous.down);
  }

  void returned(MemberRef ref) {
    down.remove(ref);
  }

  private int count(MemberRef ref, Instant at) {
    deaths.add(new Death(ref, at));
    return counts.merge(ref, 1, Integer::sum);
  }
}
