package io.belfry.monitor.state;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.List;

/**
 * A running monitor. Its node is ephemeral, and the node's name ends in a sequence number.
 *
 * @param revision rises with each release that stores what an earlier monitor would misread. It is
 *     0 for 0.1.0
 */
public record Candidate(String name, int revision) implements Row {
  /** Adds members over HTTP, jobs, acknowledgements and wide silences. */
  public static final int REVISION = 1;

  public Candidate {
    requireNonNull(name);
  }

  /** The monitors that those must wait for, since any monitor may lead. */
  public static List<String> outdated(Collection<Candidate> running) {
    return running.stream()
        .filter(one -> one.revision < REVISION)
        .map(Candidate::name)
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public String key() {
    return HashedKeys.of(name);
  }
}
