package io.belfry.server.command.remote;

import static io.belfry.server.command.remote.ReplyText.text;

import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.server.config.Units;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** An entry of the history as the terminal shows it: one line, and indented details. */
record HistoryText(ReplyTimes times, boolean withOutput) {
  /** A colour's whole sequence, any control but a tab, and the marks that reverse the direction. */
  private static final Pattern CONTROLS =
      Pattern.compile(
          "\\e\\[[0-9;]*m|[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}&&[^\\t]]");

  String of(JsonNode entry) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s  %-11s  %s".formatted(times.time(entry, "at"), text(entry, "kind"), headline(entry)));
    if (entry.has("resolution")) {
      lines.add(
          "%s  %s, after %s"
              .formatted(times.time(entry, "endedAt"), text(entry, "resolution"), length(entry)));
    } else if (entry.has("told")) {
      lines.add("still open");
    }
    if (entry.has("told") && entry.path("told").isEmpty()) {
      lines.add("no channel was told");
    }
    for (JsonNode told : entry.path("told")) {
      lines.add(
          "%s  told %s: %s"
              .formatted(times.time(told, "at"), text(told, "channel"), text(told, "status")));
    }
    JsonNode ack = entry.path("ack");
    if (ack.isObject()) {
      lines.add(
          times.time(ack, "at")
              + "  acknowledged"
              + (ack.has("by") ? " by " + text(ack, "by") : "")
              + (ack.has("note") ? ": " + text(ack, "note") : ""));
    }
    if (withOutput) {
      // Not as other text, which would lose a traceback's indentation.
      entry
          .path("output")
          .asString("")
          .lines()
          .forEach(line -> lines.add("| " + CONTROLS.matcher(line).replaceAll("")));
    }
    return String.join("\n    ", lines);
  }

  private static String headline(JsonNode entry) {
    if (entry.has("summary")) {
      return text(entry, "summary");
    }
    String what = "left cleanly";
    if (text(entry, "kind").equals(HistoryEntry.JOB_RUN)) {
      what = entry.path("succeeded").asBoolean() ? "succeeded" : "failed";
      // Without a start ping, its length is unknown.
      what += duration(entry).toMillis() > 0 ? " after " + length(entry) : "";
    }
    return ReplyText.groupOrMember(entry)
        + " "
        + what
        + (entry.has("host") ? ", host " + text(entry, "host") : "")
        + (entry.has("exitStatus") ? ", exit status " + text(entry, "exitStatus") : "");
  }

  private static String length(JsonNode entry) {
    Duration length = duration(entry).truncatedTo(ChronoUnit.SECONDS);
    return length.toSeconds() < 1 ? "less than 1s" : Units.format(length);
  }

  private static Duration duration(JsonNode entry) {
    return Duration.between(instant(entry, "at"), instant(entry, "endedAt"));
  }

  private static Instant instant(JsonNode json, String field) {
    return Instant.parse(json.path(field).asString());
  }
}
