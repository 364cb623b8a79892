package io.belfry.monitor.state.table;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.state.Row;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The changes that are not stored yet, in units. Each unit must be stored atomically and in order.
 * After any complete unit, another leader can continue from the stored state.
 */
public final class Journal {
  /** One record's creation (nothing before), update, or removal (nothing after). */
  public record Change(@Nullable Row before, @Nullable Row after) {
    public Row row() {
      return requireNonNull(after == null ? before : after);
    }
  }

  private List<List<Change>> units = new ArrayList<>();
  private List<Change> current = new ArrayList<>();

  public void add(Change change) {
    current.add(change);
  }

  /** Ends the current unit. */
  public void checkpoint() {
    if (!current.isEmpty()) {
      units.add(current);
      current = new ArrayList<>();
    }
  }

  public List<List<Change>> drain() {
    checkpoint();
    List<List<Change>> drained = units;
    units = new ArrayList<>();
    return drained;
  }
}
