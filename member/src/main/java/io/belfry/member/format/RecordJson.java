package io.belfry.member.format;

import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads and writes records' JSON. Anyone may write one, so reading never throws and cuts text. */
final class RecordJson {
  private static final int MAX_TEXT = 400;
  private static final long MAX_MILLIS = Duration.ofDays(36_500).toMillis();
  private static final JsonMapper MAPPER = new JsonMapper();

  private RecordJson() {}

  static ObjectNode create(int version) {
    return MAPPER.createObjectNode().put("version", version);
  }

  static byte[] bytes(ObjectNode json) {
    return MAPPER.writeValueAsBytes(json.removeNulls());
  }

  static void put(ObjectNode json, String field, @Nullable Instant time) {
    json.put(field, time == null ? null : time.toString());
  }

  static void put(ObjectNode json, String field, @Nullable Duration time) {
    json.put(field, time == null ? null : Long.valueOf(time.toMillis()));
  }

  static Optional<ObjectNode> open(byte @Nullable [] data, int version) {
    if (data == null) {
      return Optional.empty();
    }
    try {
      return MAPPER
          .readTree(data)
          .asObjectOpt()
          .filter(json -> json.path("version").asInt(0) == version);
    } catch (JacksonException damaged) {
      return Optional.empty();
    }
  }

  static @Nullable String text(JsonNode json, String field) {
    JsonNode value = json.path(field);
    return value.isString() || value.isNumber() ? clip(value.asString()) : null;
  }

  static @Nullable Long number(JsonNode json, String field) {
    JsonNode value = json.path(field);
    return value.isInt() || value.isLong() ? value.longValue() : null;
  }

  /** Milliseconds. A number that is negative or absurd counts as damaged. */
  static @Nullable Duration duration(JsonNode json, String field) {
    Long millis = number(json, field);
    return millis == null || millis < 0 || millis > MAX_MILLIS ? null : Duration.ofMillis(millis);
  }

  static @Nullable Instant instant(JsonNode json, String field) {
    String text = text(json, field);
    try {
      return text == null ? null : Instant.parse(text);
    } catch (DateTimeParseException damaged) {
      return null;
    }
  }

  static String clip(String text) {
    if (text.length() <= MAX_TEXT) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(MAX_TEXT - 2)) ? MAX_TEXT - 2 : MAX_TEXT - 1;
    return text.substring(0, end) + "…";
  }
}
