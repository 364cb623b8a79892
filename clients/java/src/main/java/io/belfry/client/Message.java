package io.belfry.client;

import org.jspecify.annotations.Nullable;

/**
 * A message as it arrives. With no topic and not for everyone, it was sent to this user.
 *
 * @param data the payload as JSON text, with every digit that the publisher wrote
 * @param topic the topic that it was sent to, if any
 * @param everyone whether it was sent to everyone
 * @param id the publisher's id, if it gave one
 */
public record Message(String data, @Nullable String topic, boolean everyone, @Nullable String id) {
  static Message parse(String json) {
    Json.Fields fields = Json.fields(json);
    return new Message(
        fields.raw().getOrDefault("data", "null"),
        fields.optional("topic"),
        "true".equals(fields.raw().get("everyone")),
        fields.optional("id"));
  }

  /** Returns the payload's value if it is a JSON string, and otherwise its JSON text. */
  public String text() {
    return Json.unquote(data);
  }

  /** Returns the message as one line of JSON, the way a gateway writes it. */
  public String toJson() {
    return Json.object(
        "topic", topic, "everyone", everyone ? true : null, "id", id, "data", new Json.Raw(data));
  }
}
