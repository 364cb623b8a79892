package io.belfry.push.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads one untrusted RFC 8259 document in UTF-8, and can hand a value on exactly as it was
 * written. The reader is always at a value, which the caller must read, enter or skip.
 *
 * <p>It is hand-written because Jackson's parser cost the benchmark's {@code unicast-batched} and
 * {@code latency-p99} over a tenth each; docs/performance.md has the figures.
 */
public final class JsonReader {
  private final byte[] in;
  private final int maxDepth;
  private int at;
  private int spacesSkipped;

  /** Whether a whole value lies just behind, so that a comma or a closing bracket comes next. */
  private boolean afterValue;

  /** Skips a byte-order mark. The depth applies to each value that is skipped or copied. */
  public JsonReader(byte[] in, int maxDepth) {
    this.in = in;
    this.maxDepth = maxDepth;
    at = byteAt(0) == 0xEF && byteAt(1) == 0xBB && byteAt(2) == 0xBF ? 3 : 0;
  }

  public boolean isObject() {
    return peek() == '{';
  }

  public boolean isArray() {
    return peek() == '[';
  }

  public boolean isString() {
    return peek() == '"';
  }

  public boolean isNumber() {
    return peek() == '-' || atDigit();
  }

  /** Skips a {@code null}, which many libraries write for a field that is not set. */
  public boolean skipNull() throws JsonException {
    boolean found = peek() == 'n';
    if (found) {
      skipValue();
    }
    return found;
  }

  /** Enters the object or moves on in it, to the next key's value. Null at the object's end. */
  public @Nullable String nextKey() throws JsonException {
    if (!nextItem('{', '}')) {
      return null;
    }
    String key = string("a key in double quotes");
    expect(':', "':'");
    return key;
  }

  /** Enters the array or moves on in it. False at the array's end. */
  public boolean nextElement() throws JsonException {
    return nextItem('[', ']');
  }

  /** Reads a string, or an integer as its digits. */
  public String text(String what) throws JsonException {
    afterValue = true;
    if (isString()) {
      return string(what);
    }
    int from = at;
    if (!isNumber() || !skipNumber()) {
      throw new JsonException(what + " must be a string or an integer");
    }
    return new String(in, from, at - from, UTF_8);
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
    if (peek() != 't' && peek() != 'f') {
      throw new JsonException(what + " must be true or false");
    }
    return rawValue()[0] == 't';
  }

  public double number(String what) throws JsonException {
    if (!isNumber()) {
      throw new JsonException(what + " must be a number");
    }
    return Double.parseDouble(new String(rawValue(), UTF_8));
  }

  /** Checks any value, and returns it as it was written: with its digits, escapes and spaces. */
  public byte[] rawValue() throws JsonException {
    peek();
    int from = at;
    skipValue();
    return Arrays.copyOfRange(in, from, at);
  }

  /** Like {@link #rawValue}, but without the white space outside its strings. */
  public byte[] compactValue() throws JsonException {
    int spacesBefore = spacesSkipped;
    byte[] raw = rawValue();
    return spacesSkipped == spacesBefore ? raw : compact(raw);
  }

  /** Checks any value. */
  public void skipValue() throws JsonException {
    skip(0);
  }

  /** Checks that only white space follows. */
  public void end() throws JsonException {
    if (peek() != -1) {
      throw expected("the end of the JSON");
    }
  }

  private boolean nextItem(char open, char close) throws JsonException {
    boolean first = !afterValue;
    if (first) {
      expect(open, open == '{' ? "an object" : "an array");
    }
    afterValue = peek() == close;
    if (!take(close) && !first) {
      expect(',', close == '}' ? "',' or '}'" : "',' or ']'");
    }
    return !afterValue;
  }

  private void skip(int depth) throws JsonException {
    if (depth == maxDepth && (isObject() || isArray())) {
      throw new JsonException("nested deeper than limits.json-depth (" + maxDepth + ")");
    }
    switch (peek()) {
      case '{' -> {
        while (nextItem('{', '}')) {
          skipString("a key in double quotes");
          expect(':', "':'");
          skip(depth + 1);
        }
      }
      case '[' -> {
        while (nextElement()) {
          skip(depth + 1);
        }
      }
      case '"' -> skipString("a string");
      case 't' -> skipWord("true");
      case 'f' -> skipWord("false");
      case 'n' -> skipWord("null");
      default -> {
        if (!isNumber()) {
          throw expected("a JSON value");
        }
        skipNumber();
      }
    }
    afterValue = true;
  }

  private void skipWord(String word) throws JsonException {
    for (int i = 0; i < word.length(); i++) {
      if (!take(word.charAt(i))) {
        throw expected(word);
      }
    }
  }

  /** Returns whether it was an integer. */
  private boolean skipNumber() throws JsonException {
    take('-');
    if (!take('0')) {
      skipDigits();
    }
    int integerEnd = at;
    if (take('.')) {
      skipDigits();
    }
    if (take('e') || take('E')) {
      if (!take('+')) {
        take('-');
      }
      skipDigits();
    }
    return at == integerEnd;
  }

  private void skipDigits() throws JsonException {
    if (!atDigit()) {
      throw expected("a digit");
    }
    while (atDigit()) {
      at++;
    }
  }

  private String string(String what) throws JsonException {
    peek();
    int from = at;
    return skipString(what)
        ? JsonMapper.shared().readValue(new String(in, from, at - from, UTF_8), String.class)
        : new String(in, from + 1, at - from - 2, UTF_8);
  }

  /** Returns whether it held an escape. */
  private boolean skipString(String what) throws JsonException {
    expect('"', what);
    boolean escaped = false;
    while (true) {
      int i = at;
      while (i < in.length && in[i] >= ' ' && in[i] != '"' && in[i] != '\\') {
        i++;
      }
      at = i;
      if (take('"')) {
        return escaped;
      } else if (take('\\')) {
        skipEscape();
        escaped = true;
      } else if (byteAt(at) >= 0x80) {
        skipNonAscii();
      } else {
        throw expected("a closing quote (write a line break or tab in a string as \\n or \\t)");
      }
    }
  }

  private void skipEscape() throws JsonException {
    if (take('u')) {
      for (int end = at + 4; at < end; at++) {
        if (!HexFormat.isHexDigit(byteAt(at))) {
          throw expected("four hex digits after \\u");
        }
      }
    } else if ("\"\\/bfnrt".indexOf(byteAt(at)) >= 0) {
      at++;
    } else {
      throw expected("a JSON escape (write a backslash as \\\\)");
    }
  }

  /** A browser closes a WebSocket that carries invalid UTF-8. */
  private void skipNonAscii() throws JsonException {
    int end = at;
    while (byteAt(end) >= 0x80) {
      end++;
    }
    if (!ByteBufUtil.isText(Unpooled.wrappedBuffer(in, at, end - at), UTF_8)) {
      throw expected("text in UTF-8");
    }
    at = end;
  }

  /** The next byte that is not white space, or -1 at the end. */
  private int peek() {
    while (isSpace(byteAt(at))) {
      at++;
      spacesSkipped++;
    }
    return byteAt(at);
  }

  private void expect(char c, String what) throws JsonException {
    peek();
    if (!take(c)) {
      throw expected(what);
    }
  }

  private boolean take(char c) {
    boolean found = byteAt(at) == c;
    if (found) {
      at++;
    }
    return found;
  }

  private boolean atDigit() {
    return byteAt(at) >= '0' && byteAt(at) <= '9';
  }

  private int byteAt(int index) {
    return index < in.length ? in[index] & 0xFF : -1;
  }

  private JsonException expected(String what) {
    int b = byteAt(at);
    String found = b == -1 ? "the end" : "'" + (char) b + "'";
    if (b >= 0x7F || (b >= 0 && b < ' ')) {
      found = "0x%02X%s".formatted(b, b == 0 || b >= 0x80 ? " (JSON must be UTF-8)" : "");
    }
    return new JsonException("expected " + what + " at byte " + at + ", found " + found);
  }

  /**
   * Removes the white space outside the strings of valid JSON, and may overwrite the argument. A
   * JSON generator cannot do this job, because it would also rewrite the escapes.
   */
  private static byte[] compact(byte[] json) {
    int length = 0;
    boolean inString = false;
    for (int i = 0; i < json.length; i++) {
      byte b = json[i];
      if (inString || !isSpace(b)) {
        json[length++] = b;
      }
      if (b == '\\') {
        json[length++] = json[++i];
      } else if (b == '"') {
        inString = !inString;
      }
    }
    return length == json.length ? json : Arrays.copyOf(json, length);
  }

  private static boolean isSpace(int c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
  }
}
