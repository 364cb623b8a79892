package io.belfry.client;

import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/** JSON as text. Values are cut out of their document and never converted, so no digit is lost. */
public final class Json {
  // The server enforces the limits. A message that it accepted must never be unreadable here.
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private Json() {}

  /** Returns the JSON string whose value is {@code text}. */
  public static String quote(String text) {
    return write(out -> out.writeString(text));
  }

  /** Tells whether {@code text} is exactly one JSON value. */
  public static boolean isValue(String text) {
    try (JsonParser in = parser(text)) {
      if (in.nextToken() == null) {
        return false;
      }
      in.skipChildren();
      return in.nextToken() == null;
    } catch (JacksonException e) {
      return false;
    }
  }

  /** The value of a JSON string. Any other JSON comes back as it is. */
  static String unquote(String json) {
    try (JsonParser in = parser(json)) {
      return in.nextToken() == JsonToken.VALUE_STRING ? in.getString() : json;
    }
  }

  /** An object's fields, each as the JSON text of its value. Nulls are left out. */
  record Fields(Map<String, String> raw) {
    @Nullable String optional(String name) {
      String value = raw.get(name);
      return value == null ? null : unquote(value);
    }

    String required(String name) {
      String value = optional(name);
      if (value == null) {
        throw new IllegalArgumentException("the field \"" + name + "\" is missing");
      }
      return value;
    }
  }

  /** Splits an object, or throws {@link IllegalArgumentException}. */
  static Fields fields(String json) {
    Map<String, String> fields = new HashMap<>();
    walk(
        json,
        JsonToken.START_OBJECT,
        in -> {
          String name = in.currentName();
          if (in.nextToken() != JsonToken.VALUE_NULL) {
            fields.put(name, cut(json, in));
          }
        });
    return new Fields(fields);
  }

  /** Splits an array, or throws {@link IllegalArgumentException}. */
  static List<String> elements(String json) {
    List<String> elements = new ArrayList<>();
    walk(json, JsonToken.START_ARRAY, in -> elements.add(cut(json, in)));
    return elements;
  }

  /** JSON text that {@link #object} writes as it is. */
  record Raw(String json) {}

  /** Writes names and values in turn as an object. A null value leaves its field out. */
  static String object(@Nullable Object... namesAndValues) {
    return write(
        out -> {
          out.writeStartObject();
          for (int i = 0; i < namesAndValues.length; i += 2) {
            Object value = namesAndValues[i + 1];
            if (value != null) {
              writeValue(out.writeName((String) namesAndValues[i]), value);
            }
          }
          out.writeEndObject();
        });
  }

  private static void writeValue(JsonGenerator out, Object value) {
    if (value instanceof Raw raw) {
      out.writeRawValue(raw.json());
    } else if (value instanceof Collection<?> strings) {
      out.writeArray(strings.toArray(String[]::new), 0, strings.size());
    } else if (value instanceof Boolean flag) {
      out.writeBoolean(flag);
    } else {
      out.writeString((String) value);
    }
  }

  private static String write(Consumer<JsonGenerator> content) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
      content.accept(out);
    }
    return text.toString();
  }

  private static void walk(String json, JsonToken start, Consumer<JsonParser> entry) {
    try (JsonParser in = parser(json)) {
      if (in.nextToken() != start) {
        throw new IllegalArgumentException("expected JSON that starts with " + start.asString());
      }
      while (!in.nextToken().isStructEnd()) {
        entry.accept(in);
      }
    } catch (JacksonException e) {
      throw new IllegalArgumentException("not valid JSON", e);
    }
  }

  private static String cut(String json, JsonParser in) {
    int start = (int) in.currentTokenLocation().getCharOffset();
    in.skipChildren();
    in.finishToken();
    return json.substring(start, (int) in.currentLocation().getCharOffset());
  }

  private static JsonParser parser(String json) {
    return FACTORY.createParser(ObjectReadContext.empty(), json.toCharArray());
  }
}
