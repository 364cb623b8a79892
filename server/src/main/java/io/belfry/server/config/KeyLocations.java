package io.belfry.server.config;

import io.belfry.server.support.UserException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * The file and line of each key that was read, for errors that arise when a resource is opened.
 * They are kept apart from the values, so that moving a line does not make two configurations
 * differ.
 */
public final class KeyLocations {
  private final @Nullable Path file;
  private final Map<String, Integer> lines = new HashMap<>();

  KeyLocations(@Nullable Path file) {
    this.file = file;
  }

  /** Null if the process runs on the defaults. */
  public @Nullable Path file() {
    return file;
  }

  /** An error at a key such as {@code http.port}. The problem includes the fix. */
  public UserException error(String keyPath, String problem) {
    return error(lines.get(keyPath), keyPath, problem);
  }

  void put(String keyPath, @Nullable Node node) {
    line(node).ifPresent(line -> lines.put(keyPath, line));
  }

  UserException errorAt(@Nullable Node node, String keyPath, String problem) {
    return error(line(node).orElse(null), keyPath, problem);
  }

  private UserException error(@Nullable Integer line, String keyPath, String problem) {
    String message = keyPath.isEmpty() ? problem : keyPath + ": " + problem;
    return new UserException(
        file == null
            ? message + " (`belfry init` writes a configuration file for --config.)"
            : file + (line == null ? "" : ":" + line) + ": " + message);
  }

  private static Optional<Integer> line(@Nullable Node node) {
    return Optional.ofNullable(node).flatMap(Node::getStartMark).map(mark -> mark.getLine() + 1);
  }
}
