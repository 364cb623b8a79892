package io.belfry.push.gateway.protocol;

import io.belfry.push.json.JsonException;
import io.belfry.push.json.JsonReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A frame from a client. A field that it lacks is empty, except {@code ref}, which is null. */
public record ClientFrame(
    Type type, String token, String cursor, List<String> topics, @Nullable String ref) {
  /** Deep enough for any data that a frame of an unknown type may carry. */
  private static final int MAX_DEPTH = 1024;

  static final String KNOWN_TYPES = "hello, subscribe, unsubscribe, refresh or pong";

  public enum Type {
    HELLO,
    SUBSCRIBE,
    UNSUBSCRIBE,
    REFRESH,
    PONG,
    UNKNOWN
  }

  /** Skips fields that it does not know, so that a later client can talk to this gateway. */
  static ClientFrame parse(byte[] bytes) throws JsonException {
    String name = readType(new JsonReader(bytes, MAX_DEPTH));
    Type type =
        switch (name) {
          case "hello" -> Type.HELLO;
          case "subscribe" -> Type.SUBSCRIBE;
          case "unsubscribe" -> Type.UNSUBSCRIBE;
          case "refresh" -> Type.REFRESH;
          case "pong" -> Type.PONG;
          default -> Type.UNKNOWN;
        };
    String token = "";
    String cursor = "";
    String topic = null;
    String ref = null;
    List<String> topics = List.of();
    JsonReader json = new JsonReader(bytes, MAX_DEPTH);
    for (String key = json.nextKey(); key != null; key = json.nextKey()) {
      if (key.equals("ref") && json.isText()) {
        ref = json.text(key);
      } else if (type == Type.UNKNOWN || json.isNull()) {
        json.skipValue(); // An unknown type may use a known key for another kind of value.
      } else {
        switch (key) {
          case "token" -> token = json.text(key);
          case "cursor" -> cursor = json.text(key);
          case "topic" -> topic = json.text(key);
          case "topics" -> topics = json.texts(key);
          default -> json.skipValue();
        }
      }
    }
    json.end();
    if (type != Type.SUBSCRIBE && type != Type.UNSUBSCRIBE) {
      return new ClientFrame(type, token, cursor, topics, ref);
    }
    if (topic == null) {
      throw new JsonException(name + " needs a topic");
    }
    return new ClientFrame(type, token, cursor, List.of(topic), ref);
  }

  /** The type decides how the other keys are read, and may come after them. */
  private static String readType(JsonReader json) throws JsonException {
    json.requireObject();
    for (String key = json.nextKey(); key != null; key = json.nextKey()) {
      if (key.equals("type") && !json.isNull()) {
        return json.text(key);
      }
      json.skipValue();
    }
    throw new JsonException("type must be " + KNOWN_TYPES);
  }

  @Override
  public String toString() {
    return "ClientFrame[" + type + ", token hidden]";
  }
}
