package io.belfry.server.command.remote;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** Who acknowledges or silences, and why. */
final class ByAndNote {
  @Option(names = "--by", paramLabel = "NAME", description = "Who; your user name by default.")
  private @Nullable String by;

  @Option(names = "--note", paramLabel = "TEXT", description = "A line for the others on call.")
  private @Nullable String note;

  boolean given() {
    return by != null || note != null;
  }

  ObjectNode addTo(ObjectNode body) {
    // Java says "?" for a container's user who has no name.
    String user = System.getProperty("user.name", "?");
    return body.put("by", by != null || user.equals("?") ? by : user).put("note", note);
  }
}
