package io.belfry.push.inlet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.push.json.JsonException;
import io.belfry.push.json.JsonReader;
import io.belfry.push.message.BadMessageException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/**
 * Finds the user in an event that was not written for Belfry.
 *
 * @param field null if the record's key is the user
 */
public record Recipient(@Nullable EventField field) {
  /**
   * Reads the value of an inlet's {@code user}.
   *
   * @param rule {@code key} for the record's key, or a JSON Pointer into its value
   * @throws IllegalArgumentException for anything else
   */
  public static Recipient parse(String rule) {
    if (rule.equalsIgnoreCase("key")) {
      return new Recipient(null);
    }
    if (!rule.startsWith("/")) {
      throw new IllegalArgumentException(
          "must be `key`, or a JSON Pointer such as /customerId or /order/user.");
    }
    return new Recipient(EventField.parse(rule));
  }

  String of(byte @Nullable [] key, byte[] event) throws BadMessageException {
    return field == null ? fromKey(key) : fromEvent(field, event);
  }

  private static String fromKey(byte @Nullable [] key) throws BadMessageException {
    if (key == null) {
      throw new BadMessageException("it has no key to take the user from");
    }
    String notText = "its key is not text in UTF-8";
    try {
      String user = UTF_8.newDecoder().decode(ByteBuffer.wrap(key)).toString();
      // A number in binary is often valid UTF-8, and would go to a user who does not exist.
      if (user.chars().anyMatch(Character::isISOControl)) {
        throw new BadMessageException(notText);
      }
      return user;
    } catch (CharacterCodingException binary) {
      throw new BadMessageException(notText);
    }
  }

  private static String fromEvent(EventField field, byte[] event) throws BadMessageException {
    try {
      return new JsonReader(field.find(event).orElse(new byte[0]), 0).text("user");
    } catch (JsonException somethingElse) {
      throw new BadMessageException("it has no string or integer at " + field.pointer());
    }
  }
}
