package io.belfry.push.gateway.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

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
    try {
      return read(bytes, false);
    } catch (JsonException e) {
      // An unknown type may use a known key for another kind of value.
      ClientFrame frame = read(bytes, true);
      if (frame.type != Type.UNKNOWN) {
        throw e;
      }
      return frame;
    }
  }

  private static ClientFrame read(byte[] bytes, boolean onlyTypeAndRef) throws JsonException {
    String name = "";
    String token = "";
    String cursor = "";
    String topic = null;
    String ref = null;
    List<String> topics = List.of();
    JsonReader json = new JsonReader(bytes, MAX_DEPTH);
    for (String key = json.nextKey(); key != null; key = json.nextKey()) {
      if (key.equals("ref") && (json.isString() || json.isNumber())) {
        ref = json.isString() ? json.text(key) : new String(json.rawValue(), UTF_8);
      } else if (onlyTypeAndRef && !key.equals("type")) {
        json.skipValue();
      } else if (!json.skipNull()) {
        switch (key) {
          case "type" -> name = json.text(key);
          case "token" -> token = json.text(key);
          case "cursor" -> cursor = json.text(key);
          case "topic" -> topic = json.text(key);
          case "topics" -> topics = json.texts(key);
          default -> json.skipValue();
        }
      }
    }
    json.end();
    Type type = typeOf(name);
    if (onlyTypeAndRef || (type != Type.SUBSCRIBE && type != Type.UNSUBSCRIBE)) {
      return new ClientFrame(type, token, cursor, topics, ref);
    }
    if (topic == null) {
      throw new JsonException(name + " needs a topic");
    }
    return new ClientFrame(type, token, cursor, List.of(topic), ref);
  }

  private static Type typeOf(String name) throws JsonException {
    return switch (name) {
      case "hello" -> Type.HELLO;
      case "subscribe" -> Type.SUBSCRIBE;
      case "unsubscribe" -> Type.UNSUBSCRIBE;
      case "refresh" -> Type.REFRESH;
      case "pong" -> Type.PONG;
      case "" -> throw new JsonException("type must be " + KNOWN_TYPES);
      default -> Type.UNKNOWN;
    };
  }

  @Override
  public String toString() {
    return "ClientFrame[" + type + ", token hidden]";
  }
}
