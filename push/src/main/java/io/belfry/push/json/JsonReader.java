package io.belfry.push.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;

import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;

/**
 * Jackson's streaming parser, set up for one untrusted RFC 8259 document in UTF-8. The reader is
 * always at a value, which the caller must read, enter or skip before it moves on.
 */
public final class JsonReader {
  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          // Users choose the keys, which must not fill a table that all parsers share.
          .disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
          // No buffer outlives its reader, so a reader need not be closed.
          .recyclerPool(JsonRecyclerPools.nonRecyclingPool())
          // Belfry's own limits apply. Numbers in a payload stay text, so long ones are cheap.
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final String CLOSING_QUOTE =
      "a closing quote (write a line break or tab in a string as \\n or \\t)";

  /** Jackson's messages may quote the document, so they only select one of Belfry's. */
  private static final Map<String, String> EXPECTED_BY_PHRASE =
      Map.ofEntries(
          entry("separate Object entries", "',' or '}'"),
          entry("separate Array entries", "',' or ']'"),
          entry("close marker for Object", "',' or '}'"),
          entry("close marker for Array", "',' or ']'"),
          entry("double-quote to start", "a key in double quotes"),
          entry("a colon", "':'"),
          entry("closing quote", CLOSING_QUOTE),
          entry("end-of-input in property name", CLOSING_QUOTE),
          entry("unquoted character", CLOSING_QUOTE),
          entry("Unrecognized character escape", "a JSON escape (write a backslash as \\\\)"),
          entry("a hex-digit", "four hex digits after \\u"),
          entry("numeric value", "a digit"));

  private final byte[] bytes;
  private final CharBuffer chars;
  private final int utf8End;
  private final int maxDepth;
  private final JsonParser parser;

  // One position, in both units. Jackson counts characters.
  private int charOffset;
  private int byteOffset;

  /** Skips a byte-order mark. The depth applies to each value that is skipped or copied. */
  public JsonReader(byte[] bytes, int maxDepth) throws JsonException {
    this.bytes = bytes;
    this.maxDepth = maxDepth;
    byteOffset = Arrays.equals(bytes, 0, Math.min(3, bytes.length), BYTE_ORDER_MARK, 0, 3) ? 3 : 0;
    // Given bytes, Jackson accepts some invalid UTF-8, for which a browser closes its WebSocket.
    // The decoder stops at the first such byte, and the parser then finds the document too short.
    ByteBuffer in = ByteBuffer.wrap(bytes).position(byteOffset);
    chars = CharBuffer.allocate(bytes.length);
    UTF_8.newDecoder().decode(in, chars, true);
    utf8End = in.position();
    LoneSurrogates.maskInKeys(chars.flip());
    parser = FACTORY.createParser(ObjectReadContext.empty(), chars.array(), 0, chars.limit());
    next();
  }

  public boolean isObject() {
    return parser.hasToken(JsonToken.START_OBJECT);
  }

  public boolean isArray() {
    return parser.hasToken(JsonToken.START_ARRAY);
  }

  public boolean isString() {
    return parser.hasToken(JsonToken.VALUE_STRING);
  }

  /** Whether {@link #text} accepts the value. */
  public boolean isText() {
    return isString() || parser.hasToken(JsonToken.VALUE_NUMBER_INT);
  }

  /** Many libraries write {@code null} for a field that is not set. */
  public boolean isNull() {
    return parser.hasToken(JsonToken.VALUE_NULL);
  }

  public void requireObject() throws JsonException {
    if (!isObject()) {
      throw expected("an object", tokenStart());
    }
  }

  /** Moves to the value of the object's next key, and returns the key. Null at the object's end. */
  public @Nullable String nextKey() throws JsonException {
    if (next() == JsonToken.END_OBJECT) {
      return null;
    }
    String key = parser.currentName();
    next();
    return key;
  }

  /** Moves to the array's next element. False at the array's end. */
  public boolean nextElement() throws JsonException {
    return next() != JsonToken.END_ARRAY;
  }

  /** Reads a string, or an integer as its digits. */
  public String text(String what) throws JsonException {
    if (!isText()) {
      throw new JsonException(what + " must be a string or an integer");
    }
    finishToken();
    return parser.getString();
  }

  /** Reads an array of {@link #text}. */
  public List<String> texts(String what) throws JsonException {
    if (!isArray()) {
      throw new JsonException(what + " must be an array");
    }
    List<String> texts = new ArrayList<>();
    while (nextElement()) {
      texts.add(text("each of " + what));
    }
    return texts;
  }

  public boolean bool(String what) throws JsonException {
    if (!parser.hasToken(JsonToken.VALUE_TRUE) && !parser.hasToken(JsonToken.VALUE_FALSE)) {
      throw new JsonException(what + " must be true or false");
    }
    return parser.getBooleanValue();
  }

  public double number(String what) throws JsonException {
    if (!parser.hasToken(JsonToken.VALUE_NUMBER_INT)
        && !parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
      throw new JsonException(what + " must be a number");
    }
    return Double.parseDouble(parser.getString());
  }

  /** Checks any value, and returns it as it was written: with its digits, escapes and spaces. */
  public byte[] rawValue() throws JsonException {
    int from = toByteOffset(tokenStart());
    skipValue();
    finishToken();
    return Arrays.copyOfRange(bytes, from, toByteOffset(parser.currentLocation().getCharOffset()));
  }

  /** Checks any value. */
  public void skipValue() throws JsonException {
    int depth = 0;
    for (JsonToken token = parser.currentToken(); token != null; token = next()) {
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (depth == 0) {
        return;
      } else if (depth > maxDepth) {
        throw new JsonException("nested deeper than limits.json-depth (" + maxDepth + ")");
      }
    }
    throw expected("a JSON value", chars.limit());
  }

  /** Checks that only white space follows. */
  public void end() throws JsonException {
    finishToken();
    int at = (int) parser.currentLocation().getCharOffset();
    while (at < chars.limit() && JsonText.isSpace(chars.get(at))) {
      at++;
    }
    if (at < chars.limit() || utf8End < bytes.length) {
      throw expected("the end of the JSON", at);
    }
  }

  private @Nullable JsonToken next() throws JsonException {
    try {
      return parser.nextToken();
    } catch (JacksonException e) {
      throw malformed(e);
    }
  }

  /** Jackson reads a string only on demand. */
  private void finishToken() throws JsonException {
    try {
      parser.finishToken();
    } catch (JacksonException e) {
      throw malformed(e);
    }
  }

  private long tokenStart() {
    return parser.hasCurrentToken() ? parser.currentTokenLocation().getCharOffset() : chars.limit();
  }

  /** Only moves forward, so that a whole document costs one pass. */
  private int toByteOffset(long offset) {
    int target = (int) Math.max(charOffset, Math.min(offset, chars.limit()));
    byteOffset += ByteBufUtil.utf8Bytes(chars, charOffset, target);
    charOffset = target;
    return byteOffset;
  }

  private JsonException malformed(JacksonException e) {
    String what =
        EXPECTED_BY_PHRASE.entrySet().stream()
            .filter(phrase -> e.getOriginalMessage().contains(phrase.getKey()))
            .map(Map.Entry::getValue)
            .findAny()
            .orElse("a JSON value");
    long offset = e.getLocation().getCharOffset();
    boolean cutByDecoder = offset >= chars.limit() && utf8End < bytes.length;
    return expected(cutByDecoder ? "text in UTF-8" : what, offset);
  }

  private JsonException expected(String what, long offset) {
    int at = toByteOffset(offset);
    String found = "the end";
    if (at < bytes.length) {
      byte b = bytes[at];
      found =
          b >= ' ' && b < 0x7F
              ? "'" + (char) b + "'"
              : "0x%02X%s".formatted(b, b <= 0 ? " (JSON must be UTF-8)" : "");
    }
    return new JsonException("expected " + what + " at byte " + at + ", found " + found);
  }
}
