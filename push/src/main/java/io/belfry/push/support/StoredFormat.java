package io.belfry.push.support;

import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The JSON of one kind of stored record. Readers ignore fields that they do not know, so only a
 * change that an older reader would misread needs a new version.
 *
 * @param type serves only for storage: its components are the field names
 * @param defaults for the fields that were added within this version; all others are required
 */
public record StoredFormat<T extends Record>(Class<T> type, int version, Map<String, ?> defaults) {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .build();

  public byte[] write(T record) {
    return rewrite(new byte[0], record);
  }

  /** Keeps the fields of {@code stored} that this release does not know. */
  public byte[] rewrite(byte[] stored, T record) {
    ObjectNode fields = JSON.valueToTree(record);
    return JSON.writeValueAsBytes(parse(stored).put("version", version).setAll(fields));
  }

  /** Empty for a damaged record, and for one of another version: ask {@link #isLater} too. */
  public Optional<T> read(byte[] stored) {
    ObjectNode fields = JSON.<ObjectNode>valueToTree(defaults).setAll(parse(stored));
    try {
      return fields.path("version").asInt(0) == version
          ? Optional.of(JSON.treeToValue(fields, type))
          : Optional.empty();
    } catch (JacksonException damaged) {
      return Optional.empty();
    }
  }

  /** Whether a later release wrote the record, in a version that this one cannot read. */
  public boolean isLater(byte[] stored) {
    return parse(stored).path("version").asInt(0) > version;
  }

  private static ObjectNode parse(byte[] stored) {
    try {
      return JSON.readTree(stored) instanceof ObjectNode fields ? fields : JSON.createObjectNode();
    } catch (JacksonException damaged) {
      return JSON.createObjectNode();
    }
  }
}
