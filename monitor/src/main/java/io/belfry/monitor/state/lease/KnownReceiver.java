package io.belfry.monitor.state.lease;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.Row;

/** A receiver that ran a moment ago. From these a new leader learns who may be restarting. */
public record KnownReceiver(String name) implements Row {
  public KnownReceiver {
    requireNonNull(name);
  }

  @Override
  public String key() {
    return HashedKeys.of(name);
  }
}
