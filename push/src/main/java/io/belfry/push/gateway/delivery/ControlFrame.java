package io.belfry.push.gateway.delivery;

import io.belfry.push.json.JsonText;
import org.jspecify.annotations.Nullable;

/** A frame to a client that carries no message. */
public record ControlFrame(String type, String fields, @Nullable String cursor) {
  public static ControlFrame of(String type) {
    return new ControlFrame(type, "", null);
  }

  /** Adds a string field, unless the value is null. */
  public ControlFrame with(String key, @Nullable String value) {
    return value == null ? this : withJson(key, JsonText.quote(value));
  }

  public ControlFrame withJson(String key, String json) {
    return new ControlFrame(type, fields + ",\"" + key + "\":" + json, cursor);
  }

  public ControlFrame at(@Nullable String newCursor) {
    return new ControlFrame(type, fields, newCursor);
  }

  public String json() {
    String last = cursor == null ? "" : ",\"cursor\":\"" + cursor + "\"";
    return "{\"type\":\"" + type + "\"" + fields + last + "}";
  }
}
