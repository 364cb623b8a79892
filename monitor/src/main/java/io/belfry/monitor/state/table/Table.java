package io.belfry.monitor.state.table;

import io.belfry.monitor.state.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The records of one type in memory, oldest first. Every change goes to the journal. */
public final class Table<T extends Row> {
  private final Journal journal;
  private final Map<String, T> rows = new LinkedHashMap<>();
  private final List<Index<?, T>> indexes = new ArrayList<>();

  Table(Journal journal, Collection<T> stored) {
    this.journal = journal;
    stored.forEach(row -> rows.put(row.key(), row));
  }

  /** Keeps the rows that pass the filter findable by a property, from now on. */
  public <K> Index<K, T> index(Predicate<T> filter, Function<T, K> property) {
    var index = new Index<>(filter, property);
    rows.values().forEach(row -> index.update(null, row));
    indexes.add(index);
    return index;
  }

  public Optional<T> get(String key) {
    return Optional.ofNullable(rows.get(key));
  }

  /** A copy, so that the caller may change the table while going through it. */
  public List<T> all() {
    return List.copyOf(rows.values());
  }

  public int size() {
    return rows.size();
  }

  public void put(T row) {
    changed(rows.put(row.key(), row), row);
  }

  public void remove(String key) {
    changed(rows.remove(key), null);
  }

  private void changed(@Nullable T before, @Nullable T after) {
    if (!Objects.equals(before, after)) {
      indexes.forEach(index -> index.update(before, after));
      journal.add(new Journal.Change(before, after));
    }
  }
}
