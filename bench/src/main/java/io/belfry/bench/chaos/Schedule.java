package io.belfry.bench.chaos;

import io.belfry.bench.chaos.cluster.Endpoint;
import io.belfry.bench.chaos.history.Component;
import io.belfry.bench.chaos.history.Fault;
import io.belfry.bench.chaos.history.Fault.Action;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;

/** Draws rounds of overlapping faults from a seed. A round strikes each target at most once. */
final class Schedule {
  private static final int MOST_DRAWS = 4;
  private static final Duration LATEST_START = Duration.ofSeconds(5);

  /** Brief, around a session's 6 s, and at times past the 15 s that make an outage an alert. */
  private static final List<Duration> HOLDS =
      Stream.of(1, 3, 6, 8, 10, 20).map(Duration::ofSeconds).toList();

  private final Random random;
  private final Map<Endpoint, List<Component>> targets;

  /** The map's order is part of the seed. */
  Schedule(long seed, Map<Endpoint, List<Component>> targets) {
    random = new Random(seed);
    this.targets = targets;
  }

  List<List<Fault>> rounds(int faults) {
    List<List<Fault>> rounds = new ArrayList<>();
    for (int left = faults; left > 0; ) {
      List<Fault> round = round().stream().limit(left).toList();
      rounds.add(round);
      left -= round.size();
    }
    return rounds;
  }

  private List<Fault> round() {
    List<Component> kinds =
        new ArrayList<>(targets.keySet().stream().map(Endpoint::kind).distinct().toList());
    Collections.shuffle(kinds, random);
    List<Fault> faults = new ArrayList<>();
    for (Component kind : kinds.subList(0, 1 + random.nextInt(MOST_DRAWS))) {
      List<Endpoint> endpoints =
          new ArrayList<>(targets.keySet().stream().filter(one -> one.kind() == kind).toList());
      Collections.shuffle(endpoints, random);
      // Often more than one, so that a quorum, both monitors or every gateway can be away.
      int count = random.nextBoolean() ? 1 : 1 + random.nextInt(endpoints.size());
      endpoints.subList(0, count).forEach(endpoint -> faults.add(fault(endpoint)));
    }
    return faults;
  }

  private Fault fault(Endpoint endpoint) {
    Action action =
        pick(
            Stream.of(Action.values())
                .filter(one -> one.onNetwork() || endpoint.kind() != Component.CLIENTS)
                .toList());
    Component peers =
        action.onNetwork() && random.nextBoolean()
            ? pick(Objects.requireNonNull(targets.get(endpoint)))
            : null;
    Duration longest = pick(HOLDS);
    Duration hold = longest.minus(upTo(longest.dividedBy(4)));
    return new Fault(action, endpoint.kind(), endpoint.name(), peers, upTo(LATEST_START), hold);
  }

  private Duration upTo(Duration most) {
    return Duration.ofMillis(random.nextLong(most.toMillis()));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
