package io.belfry.server.command.remote;

import io.belfry.monitor.notice.Text;
import tools.jackson.databind.JsonNode;

/** Fields of the API's replies as the terminal shows them. */
final class ReplyText {
  private static final int MAX_LENGTH = 2_000;

  private ReplyText() {}

  /** On one line and with no control characters, since workers choose their own names. */
  static String text(JsonNode json, String field) {
    return line(json.path(field).asString(""));
  }

  static String line(String text) {
    return Text.line(text, MAX_LENGTH);
  }

  static String groupOrMember(JsonNode json) {
    return text(json, "group") + (json.hasNonNull("member") ? "/" + text(json, "member") : "");
  }

  static String silenceTarget(JsonNode json) {
    return groupOrMember(json) + (json.has("host") ? " on " + text(json, "host") : "");
  }

  static String silence(JsonNode json, ReplyTimes times) {
    String from = json.has("from") ? " from " + times.time(json, "from") : "";
    return silenceTarget(json) + " is silenced" + from + untilByAndNote(json, times);
  }

  /** The end of a line about a silence or an acknowledgement. */
  static String untilByAndNote(JsonNode json, ReplyTimes times) {
    return " until "
        + times.timeAndZone(json, "until")
        + (json.has("by") ? " by " + text(json, "by") : "")
        + (json.has("note") ? ": " + text(json, "note") : "");
  }
}
