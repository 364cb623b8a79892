package io.belfry.server.node;

import io.belfry.server.config.ConfigFile;
import io.belfry.server.config.Role;
import io.belfry.server.config.Section;
import io.belfry.server.config.TypedValues;
import io.belfry.server.host.LocalNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the command line says about the configuration, which is enough to read it again.
 *
 * @param file null for the defaults
 * @param watchPaths those given with {@code --watch}
 */
public record ConfigSource(@Nullable Path file, Set<Role> roles, List<String> watchPaths) {
  /** A configuration that this machine can use. */
  public record Loaded(
      ConfigSource source, ServerConfig config, LocalNode node, TypedValues typed) {}

  public Loaded load() {
    Section root = ConfigFile.load(file);
    var config = ServerConfig.read(root, roles, watchPaths);
    return new Loaded(this, config, config.resolve(root.locations()), root.typedValues());
  }
}
