package io.belfry.member.format;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Something that a living member wants on-call to know. Over-long text is cut.
 *
 * @param key identifies this problem among the member's, and stays while its summary changes
 * @param unreachable the other member that this one cannot reach, if that is the problem
 */
public record Problem(String key, String summary, @Nullable Peer unreachable) {
  /** Another member, by group and name. */
  public record Peer(String group, String member) {
    public Peer {
      group = RecordJson.clip(group);
      member = RecordJson.clip(member);
    }
  }

  public Problem {
    key = RecordJson.clip(key);
    summary = RecordJson.clip(summary);
  }

  /** Null if the entry has no key. */
  static @Nullable Problem read(JsonNode json) {
    String key = RecordJson.text(json, "key");
    if (key == null) {
      return null;
    }
    String summary = RecordJson.text(json, "summary");
    String group = RecordJson.text(json.path("unreachable"), "group");
    String member = RecordJson.text(json.path("unreachable"), "member");
    return new Problem(
        key,
        summary == null ? key : summary,
        group == null || member == null ? null : new Peer(group, member));
  }

  void write(ObjectNode json) {
    json.put("key", key).put("summary", summary);
    if (unreachable != null) {
      json.putObject("unreachable")
          .put("group", unreachable.group())
          .put("member", unreachable.member());
    }
  }
}
