package io.belfry.server.config;

import io.belfry.server.support.UserException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * One mapping of the configuration, read key by key in any letter case. A key is known because some
 * reader asked for it, so readers ask for all of theirs, whatever the roles; {@link
 * #refuseUnknownKeys} then finds the rest. A key with no value counts as absent.
 */
public final class Section {
  private final ConfigFile file;
  private final KeyLocations locations;
  private final String path;
  private final @Nullable Node node;
  private final Map<String, NodeTuple> entries = new LinkedHashMap<>();
  private final Set<String> knownKeys = new TreeSet<>();
  private final Map<String, Section> children = new HashMap<>();

  Section(ConfigFile file, KeyLocations locations, String path, @Nullable Node node) {
    this.file = file;
    this.locations = locations;
    this.path = path;
    this.node = node;
    if (node instanceof MappingNode mapping) {
      mapping.getValue().forEach(this::add);
    } else if (node != null && !isEmpty(node)) {
      throw locations.errorAt(
          node, path, "must hold \"key: value\" pairs, each with an ASCII colon and a space.");
    }
  }

  private void add(NodeTuple entry) {
    if (!(entry.getKeyNode() instanceof ScalarNode key)) {
      throw locations.errorAt(entry.getKeyNode(), path, "a key must be plain text.");
    }
    if (entries.put(lowerCase(key.getValue()), entry) != null) {
      throw locations.errorAt(key, pathOf(key.getValue()), "is given twice. Merge the two.");
    }
  }

  public boolean has(String key) {
    return find(key) != null;
  }

  /** The keys as typed, for a mapping whose keys the user chooses. */
  public List<String> keys() {
    return entries.values().stream().map(Section::typedKey).toList();
  }

  /** Reads a value with a parser whose IllegalArgumentException says what is expected. */
  public <T> Optional<T> optional(String key, Function<String, T> parser) {
    return Optional.ofNullable(find(key)).map(value -> parse(key, value, parser));
  }

  public <T> T required(String key, Function<String, T> parser) {
    return optional(key, parser).orElseThrow(() -> missing(key));
  }

  /** Reads a list, or one value as a list of one. Absent is empty. */
  public <T> List<T> list(String key, Function<String, T> parser) {
    return items(key).stream().map(item -> parse(key, item, parser)).toList();
  }

  public <T> List<T> requiredList(String key, Function<String, T> parser) {
    List<T> values = list(key, parser);
    if (values.isEmpty()) {
      throw missing(key);
    }
    return values;
  }

  public String text(String key) {
    return required(key, Function.identity());
  }

  public Optional<String> optionalText(String key) {
    return optional(key, Function.identity());
  }

  public List<String> texts(String key) {
    return list(key, Function.identity());
  }

  public int integer(String key, int fallback, int min, int max) {
    return optional(key, text -> ValueParser.integer(text, min, max)).orElse(fallback);
  }

  public int port(String key, int fallback) {
    return integer(key, fallback, 1, 65_535);
  }

  public boolean flag(String key, boolean fallback) {
    return optional(key, ValueParser::flag).orElse(fallback);
  }

  /** Zero is allowed; see {@link #positiveDuration}. */
  public Duration duration(String key, Duration fallback) {
    return optional(key, Units::duration).orElse(fallback);
  }

  public Duration positiveDuration(String key, Duration fallback) {
    Duration duration = duration(key, fallback);
    if (duration.isZero()) {
      throw error(key, "must be longer than 0.");
    }
    return duration;
  }

  public long bytes(String key, long fallback, long min, long max) {
    long bytes = optional(key, Units::bytes).orElse(fallback);
    if (bytes < min || bytes > max) {
      throw error(key, "must be from " + min + " to " + max + " bytes.");
    }
    return bytes;
  }

  public <E extends Enum<E>> E choice(String key, E fallback) {
    return optional(key, text -> ValueParser.choice(text, fallback.getDeclaringClass()))
        .orElse(fallback);
  }

  public Optional<Path> path(String key) {
    return optional(key, file::resolve);
  }

  /** The path that a file's name in the configuration stands for. */
  public Path resolve(String name) {
    return file.resolve(name);
  }

  Path path(String key, String fallback) {
    return path(key).orElseGet(() -> file.resolve(fallback));
  }

  /** A nested mapping, empty if absent. Several readers may each take their keys from it. */
  public Section section(String key) {
    return child(pathOf(key), find(key));
  }

  /** A list of mappings, or one mapping as a list of one. */
  public List<Section> sections(String key) {
    List<Section> sections = new ArrayList<>();
    for (Node item : items(key)) {
      sections.add(child(pathOf(key) + "[" + sections.size() + "]", item));
    }
    return sections;
  }

  /** An error at a key of this section, with its file and line. The problem includes the fix. */
  public UserException error(String key, String problem) {
    return locations.errorAt(keyNode(key), pathOf(key), problem);
  }

  public UserException missing(String key) {
    List<String> unread = entries.keySet().stream().filter(k -> !knownKeys.contains(k)).toList();
    return error(
        key,
        Spelling.nearest(key, unread)
            .map(typed -> "is missing. Is \"" + typed + "\" a misspelling of it?")
            .orElse("is missing. Add it."));
  }

  public KeyLocations locations() {
    return locations;
  }

  /** Call only once the file has proved valid. */
  public TypedValues typedValues() {
    return new TypedValues(node);
  }

  /** Call once every reader is done. */
  public void refuseUnknownKeys() {
    entries.forEach(
        (key, entry) -> {
          if (!knownKeys.contains(key)) {
            throw unknown(key, entry);
          }
        });
    children.values().forEach(Section::refuseUnknownKeys);
  }

  private UserException unknown(String key, NodeTuple entry) {
    Optional<String> meant = Spelling.nearest(key, knownKeys);
    String known = " The keys here are: " + String.join(", ", knownKeys) + ".";
    if (meant.isEmpty() && isEmpty(entry.getValueNode())) {
      // In {password: a,b} the rest of the secret reads as a key, so it is not repeated.
      return locations.errorAt(
          entry.getKeyNode(),
          path,
          "has an unknown key with no value. Put a value that holds a comma in quotes." + known);
    }
    return error(
        typedKey(entry),
        "unknown key." + meant.map(word -> " Did you mean \"" + word + "\"?").orElse(known));
  }

  private Section child(String childPath, @Nullable Node value) {
    return children.computeIfAbsent(
        lowerCase(childPath), k -> new Section(file, locations, childPath, value));
  }

  private List<Node> items(String key) {
    Node value = find(key);
    if (value instanceof SequenceNode sequence) {
      return sequence.getValue();
    }
    return value == null ? List.of() : List.of(value);
  }

  private <T> T parse(String key, Node value, Function<String, T> parser) {
    if (!(value instanceof ScalarNode scalar)) {
      throw error(key, "must be a plain value. Put it in quotes if it holds brackets or a colon.");
    }
    try {
      return parser.apply(ValueParser.expand(scalar.getValue(), file.environment()).strip());
    } catch (IllegalArgumentException e) {
      throw locations.errorAt(value, pathOf(key), String.valueOf(e.getMessage()));
    }
  }

  private @Nullable Node find(String key) {
    knownKeys.add(lowerCase(key));
    locations.put(pathOf(key), keyNode(key));
    NodeTuple entry = entries.get(lowerCase(key));
    return entry == null || isEmpty(entry.getValueNode()) ? null : entry.getValueNode();
  }

  /** A key that is absent is reported at its section. */
  private @Nullable Node keyNode(String key) {
    NodeTuple entry = entries.get(lowerCase(key));
    return entry == null ? node : entry.getKeyNode();
  }

  private String pathOf(String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  static boolean isEmpty(Node value) {
    return value instanceof ScalarNode scalar
        && (scalar.getTag().equals(Tag.NULL) || scalar.getValue().isBlank());
  }

  private static String typedKey(NodeTuple entry) {
    return ((ScalarNode) entry.getKeyNode()).getValue();
  }

  private static String lowerCase(String key) {
    return key.toLowerCase(Locale.ROOT);
  }
}
