package io.belfry.monitor.state;

import static java.util.Objects.requireNonNull;

/** A running monitor. Its node is ephemeral, and the node's name ends in a sequence number. */
public record Candidate(String name) implements Row {
  public Candidate {
    requireNonNull(name);
  }

  @Override
  public String key() {
    return HashedKeys.of(name);
  }
}
