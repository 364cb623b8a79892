package io.belfry.server.command.remote;

import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.JsonNode;

/** {@code belfry status}. */
@Command(name = "status", description = "Shows the groups, alerts, gateways and channels.")
public final class StatusCommand implements Runnable {
  /** In a larger group, only the members that are not simply up are listed. */
  private static final int SMALL_GROUP = 30;

  @Mixin private ServerOptions server = new ServerOptions();

  @Override
  public void run() {
    JsonNode status = server.client().get("/v1/status");
    if (server.json()) {
      System.out.println(status);
      return;
    }
    System.out.printf(
        "%s, Belfry %s, %s%n",
        ReplyText.text(status, "name"),
        ReplyText.text(status, "version"),
        status.path("ready").asBoolean() ? "ready" : "NOT READY");
    System.out.println(leadership(status));
    section("Alerts", status.path("alerts"), "none", StatusCommand::alert);
    section(
        "Groups",
        status.path("groups"),
        "none yet: start a worker with `belfry run`, or watch a path with `belfry serve --watch`",
        StatusCommand::group);
    section("Silences", status.path("silences"), "none", ReplyText::silence);
    section("Gateways", status.path("gateways"), "none", StatusCommand::gateway);
    section(
        "Channels",
        status.path("channels"),
        "none: alerts show only in the log and the console",
        StatusCommand::channel);
  }

  private static String leadership(JsonNode status) {
    if (!ReplyText.text(status, "zookeeper").equals("connected")) {
      return "ZOOKEEPER IS UNREACHABLE. "
          + (status.has("asOf")
              ? "What follows is from " + ReplyText.time(status, "asOf") + "."
              : "The state of the groups is unknown.");
    }
    return status.has("leader")
        ? "Leading monitor: %s, of %d"
            .formatted(ReplyText.text(status, "leader"), status.path("monitors").size())
        : "NO MONITOR IS RUNNING. What follows is what the last one knew.";
  }

  private static void section(
      String title, JsonNode entries, String whenEmpty, Function<JsonNode, String> line) {
    System.out.printf("%n%s%n", title);
    if (entries.isEmpty()) {
      System.out.println("  " + whenEmpty);
    }
    entries.forEach(entry -> System.out.print(line.apply(entry).indent(2)));
  }

  private static String alert(JsonNode alert) {
    return "%s  %s  %s%s"
        .formatted(
            ReplyText.time(alert, "since"),
            ReplyText.text(alert, "kind"),
            ReplyText.text(alert, "summary"),
            silenced(alert));
  }

  private static String group(JsonNode group) {
    var text = new StringBuilder(ReplyText.text(group, "name"));
    if (group.has("path")) {
      text.append(" (").append(ReplyText.text(group, "path")).append(')');
    }
    text.append(": ").append(group.path("alive").asInt()).append(" alive");
    if (group.path("minimum").asInt() > 0) {
      text.append(", minimum ").append(group.path("minimum").asInt());
    }
    if (group.has("note")) {
      text.append(", ").append(ReplyText.text(group, "note"));
    }
    text.append(silenced(group));
    if (group.path("uncovered").asBoolean()) {
      text.append(" [NO CHANNEL would hear of a death]");
    }
    boolean small = group.path("members").size() <= SMALL_GROUP;
    for (JsonNode member : group.path("members")) {
      if (small || !ReplyText.text(member, "state").equals("up")) {
        text.append("\n  ").append(member(member));
      }
    }
    return text.toString();
  }

  private static String member(JsonNode member) {
    return "%-11s %s%s, since %s%s"
        .formatted(
            ReplyText.text(member, "state"),
            ReplyText.text(member, "name"),
            member.has("host") ? " on " + ReplyText.text(member, "host") : "",
            ReplyText.time(member, "since"),
            silenced(member));
  }

  private static String gateway(JsonNode gateway) {
    return "%s: %d connections, version %s"
        .formatted(
            ReplyText.text(gateway, "name"),
            gateway.path("connections").asInt(0),
            ReplyText.text(gateway, "version"));
  }

  private static String channel(JsonNode channel) {
    int pending = channel.path("pending").asInt();
    return "%s (%s): %s%s%s"
        .formatted(
            ReplyText.text(channel, "name"),
            ReplyText.text(channel, "type"),
            ReplyText.text(channel, "state"),
            pending > 0 ? ", " + pending + " waiting" : "",
            channel.has("lastError") ? ". " + ReplyText.text(channel, "lastError") : "");
  }

  private static String silenced(JsonNode entry) {
    return entry.path("silenced").asBoolean() ? " [silenced]" : "";
  }
}
