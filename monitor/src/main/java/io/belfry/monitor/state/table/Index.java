package io.belfry.monitor.state.table;

import io.belfry.monitor.state.Row;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Some rows of a {@link Table} by one of their properties, in the order in which they got it. */
public final class Index<K, T extends Row> {
  private final Predicate<T> filter;
  private final Function<T, K> property;
  private final Map<K, Map<String, T>> buckets = new LinkedHashMap<>();

  Index(Predicate<T> filter, Function<T, K> property) {
    this.filter = filter;
    this.property = property;
  }

  /** A copy, so that the caller may change the table while going through it. */
  public List<T> get(K value) {
    return List.copyOf(bucket(value));
  }

  public Optional<T> first(K value) {
    return bucket(value).stream().findFirst();
  }

  public int count(K value) {
    return bucket(value).size();
  }

  public List<T> all() {
    return buckets.values().stream().flatMap(bucket -> bucket.values().stream()).toList();
  }

  private Collection<T> bucket(K value) {
    return buckets.getOrDefault(value, Map.of()).values();
  }

  void update(@Nullable T before, @Nullable T after) {
    K value = null;
    if (after != null && filter.test(after)) {
      value = property.apply(after);
      buckets.computeIfAbsent(value, k -> new LinkedHashMap<>(2)).put(after.key(), after);
    }
    if (before != null && filter.test(before) && !property.apply(before).equals(value)) {
      buckets.computeIfPresent(
          property.apply(before),
          (k, bucket) -> {
            bucket.remove(before.key());
            return bucket.isEmpty() ? null : bucket;
          });
    }
  }
}
