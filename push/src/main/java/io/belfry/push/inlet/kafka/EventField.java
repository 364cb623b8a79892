package io.belfry.push.inlet.kafka;

import io.belfry.push.json.JsonException;
import io.belfry.push.json.JsonPointers;
import io.belfry.push.message.BadMessageException;
import java.util.Optional;
import tools.jackson.core.JsonPointer;

/** A place in an event that was not written for Belfry. */
public record EventField(JsonPointer pointer) {
  /**
   * Reads the value of an inlet's {@code data}.
   *
   * @throws IllegalArgumentException if it is no JSON Pointer
   */
  public static EventField parse(String pointer) {
    if (!pointer.startsWith("/")) {
      throw new IllegalArgumentException(
          "must be a JSON Pointer such as /status or /order/summary.");
    }
    return new EventField(JsonPointer.compile(pointer));
  }

  Optional<byte[]> find(byte[] event) throws BadMessageException {
    try {
      return JsonPointers.find(event, pointer);
    } catch (JsonException malformed) {
      throw new BadMessageException("it is not valid JSON in UTF-8: " + malformed.getMessage());
    }
  }

  byte[] require(byte[] event) throws BadMessageException {
    return find(event).orElseThrow(() -> new BadMessageException("it has nothing at " + pointer));
  }
}
