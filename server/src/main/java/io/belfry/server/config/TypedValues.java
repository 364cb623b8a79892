package io.belfry.server.config;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * A valid file's values as they were typed, to name the keys in which two files differ. It shows no
 * value, since any may be a secret.
 */
public final class TypedValues {
  /** By a path of one or two keys, such as {@code bind} or {@code channels.mail}. */
  private final Map<String, Object> values = new HashMap<>();

  TypedValues(@Nullable Node root) {
    entries(root)
        .forEach(
            (key, value) -> {
              if (value instanceof MappingNode) {
                entries(value).forEach((inner, node) -> values.put(key + "." + inner, plain(node)));
              } else {
                values.put(key, plain(value));
              }
            });
  }

  /** The keys that were added, removed or changed, sorted. */
  public List<String> changedSince(TypedValues earlier) {
    var keys = new TreeSet<>(values.keySet());
    keys.addAll(earlier.values.keySet());
    keys.removeIf(key -> Objects.equals(values.get(key), earlier.values.get(key)));
    return List.copyOf(keys);
  }

  private static Map<String, Node> entries(@Nullable Node node) {
    Map<String, Node> entries = new HashMap<>();
    if (node instanceof MappingNode mapping) {
      for (NodeTuple entry : mapping.getValue()) {
        if (entry.getKeyNode() instanceof ScalarNode key
            && !Section.isEmpty(entry.getValueNode())) {
          entries.put(key.getValue().toLowerCase(Locale.ROOT), entry.getValueNode());
        }
      }
    }
    return entries;
  }

  private static Object plain(Node node) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue().strip();
    }
    if (node instanceof SequenceNode sequence) {
      List<Object> items = sequence.getValue().stream().map(TypedValues::plain).toList();
      return items.size() == 1 ? items.get(0) : items;
    }
    Map<String, Object> mapping = new HashMap<>();
    entries(node).forEach((key, value) -> mapping.put(key, plain(value)));
    return mapping;
  }
}
