package io.belfry.server.command;

import io.belfry.server.config.Role;
import io.belfry.server.node.ConfigSource;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe a server process, for starting it and for checking it. */
final class NodeOptions {
  @Option(names = "--config", paramLabel = "FILE", description = "The configuration file.")
  private @Nullable Path file;

  @Option(
      names = "--roles",
      split = ",",
      paramLabel = "ROLE",
      description = "Any of gateway, dispatcher and monitor. Default: all.")
  private Set<Role> roles = EnumSet.allOf(Role.class);

  ConfigSource.Loaded load(List<String> watchPaths) {
    return new ConfigSource(file, roles, watchPaths).load();
  }
}
