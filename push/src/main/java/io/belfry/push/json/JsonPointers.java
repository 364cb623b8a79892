package io.belfry.push.json;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;

/** Follows a JSON Pointer without building a tree, which can take many times a document's size. */
public final class JsonPointers {
  /** The parser keeps an object for each level. */
  private static final int MAX_DEPTH = 1000;

  private JsonPointers() {}

  /**
   * Checks the whole document, and returns the value at the pointer exactly as it was written. Of
   * two equal keys the later counts.
   */
  public static Optional<byte[]> find(byte[] document, JsonPointer pointer) throws JsonException {
    var json = new JsonReader(document, MAX_DEPTH);
    byte[] found = find(json, pointer);
    json.end();
    return Optional.ofNullable(found);
  }

  private static byte @Nullable [] find(JsonReader json, JsonPointer pointer) throws JsonException {
    if (pointer.matches()) {
      return json.rawValue();
    }
    byte[] found = null;
    if (json.isObject()) {
      for (String key = json.nextKey(); key != null; key = json.nextKey()) {
        if (pointer.matchesProperty(key)) {
          found = find(json, pointer.tail());
        } else {
          json.skipValue();
        }
      }
    } else if (json.isArray()) {
      for (int index = 0; json.nextElement(); index++) {
        if (pointer.matchesElement(index)) {
          found = find(json, pointer.tail());
        } else {
          json.skipValue();
        }
      }
    } else {
      json.skipValue();
    }
    return found;
  }
}
