package io.belfry.monitor.state.lease;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.state.Row;
import java.util.List;

/** The leader's question to every receiver: for how long has each of these members been silent? */
public record Poll(String id, List<String> leases) implements Row {
  public static final String KEY = "latest";

  public Poll {
    requireNonNull(id);
    leases = List.copyOf(leases);
  }

  @Override
  public String key() {
    return KEY;
  }
}
