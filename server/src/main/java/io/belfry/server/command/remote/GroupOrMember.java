package io.belfry.server.command.remote;

import io.belfry.server.support.UserException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The group or member that a command is about. */
final class GroupOrMember {
  @Parameters(
      arity = "0..1",
      paramLabel = "GROUP[/MEMBER]",
      description = "As `belfry status` shows it. The member is all that follows the first /.")
  private @Nullable String argument;

  @Option(
      names = "--member",
      paramLabel = "NAME",
      description = "The member, for a group whose own name has a / in it.")
  private @Nullable String member;

  /** As {@link #json}, for a command that covers every group if none is named. */
  ObjectNode jsonOrAll() {
    if (argument != null) {
      return json();
    }
    ObjectNode all = JsonMapper.shared().createObjectNode();
    return member == null ? all : all.put("member", member);
  }

  boolean given() {
    return argument != null || member != null;
  }

  /** A request body with the group and the member, to which a command may add fields. */
  ObjectNode json() {
    if (argument == null) {
      throw new UserException("Name a group or a member, such as crawlers or crawlers/10.0.0.7.");
    }
    int slash = member == null ? argument.indexOf('/') : -1;
    if (slash == 0) {
      throw new UserException(
          "Name the group, not its path. `belfry status` shows the groups' names.");
    }
    return JsonMapper.shared()
        .createObjectNode()
        .put("group", slash < 0 ? argument : argument.substring(0, slash))
        .put("member", slash < 0 ? member : argument.substring(slash + 1));
  }
}
