package io.belfry.client;

import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A message to publish. Its data is JSON text: use {@link Json#quote} for a plain string. */
public final class Publication {
  private final String recipientField;
  private final Object recipient;
  private final String data;
  private final String id;

  private Publication(String recipientField, Object recipient, String data, @Nullable String id) {
    // It is pasted into the request, where anything more could name other recipients.
    if (!Json.isValue(data)) {
      throw new IllegalArgumentException("data must be one JSON value; use Json.quote for text");
    }
    this.recipientField = recipientField;
    this.recipient = recipient;
    this.data = data;
    this.id = id == null ? UUID.randomUUID().toString() : id;
  }

  /** A message for every connection of one user. */
  public static Publication toUser(String user, String json) {
    return new Publication("user", user, json, null);
  }

  /** One message for several users. */
  public static Publication toUsers(Collection<String> users, String json) {
    return new Publication("users", List.copyOf(users), json, null);
  }

  /** A message for a topic's subscribers. */
  public static Publication toTopic(String topic, String json) {
    return new Publication("topic", topic, json, null);
  }

  /** A message for every connection. */
  public static Publication toEveryone(String json) {
    return new Publication("everyone", true, json, null);
  }

  /** The same under your own id, in place of a random one. A repeat has the same id and data. */
  public Publication withId(String ownId) {
    return new Publication(recipientField, recipient, data, ownId);
  }

  /** Returns the id that travels with the message, however often it is sent. */
  public String id() {
    return id;
  }

  String toJson() {
    return Json.object(recipientField, recipient, "id", id, "data", new Json.Raw(data));
  }
}
