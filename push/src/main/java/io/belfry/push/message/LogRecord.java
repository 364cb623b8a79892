package io.belfry.push.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.push.json.JsonText;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of the log: one message with all its recipients in one partition, or a command to
 * disconnect. Immutable. The stored form, with lengths as unsigned 16-bit big-endian numbers:
 *
 * <pre>
 * version (1) | kind | name count (32 bits) | (length, UTF-8 name)... | length, JSON id | JSON data
 * </pre>
 *
 * <p>A later release can add a record in two ways. With version 1 and a kind from 0x80 to 0xFF, a
 * reader that does not know the kind skips the record, whatever follows those two bytes. With any
 * other version or kind, such a reader reports {@code gap}. Belfry 0.1.0 skips nothing, so a
 * skippable record must not be written while a process of that release reads the log.
 */
public final class LogRecord {
  /** The name that stands for {@code everyone}. No topic can have it. */
  public static final String EVERYONE = "";

  private static final byte VERSION = 1;
  private static final int NAMES_AT = 6;
  private static final int SKIPPABLE_BIT = 0x80;

  /** Stands in for the content of a skipped record: no names, no id and no data. */
  private static final byte[] NO_CONTENT = new byte[NAMES_AT + 2];

  /** What a record's names mean. */
  public enum Kind {
    USERS('u'),
    /** One topic, or {@link #EVERYONE}. */
    SHARED('s'),
    DISCONNECT('d'),
    /** Of a later release, and marked as safe to skip. It takes an offset, and has no names. */
    SKIPPED(SKIPPABLE_BIT);

    private static final List<Kind> ALL = List.of(values());
    private final byte code;

    Kind(int code) {
      this.code = (byte) code;
    }

    private static @Nullable Kind of(byte code) {
      for (Kind kind : ALL) {
        if (kind.code == code) {
          return kind;
        }
      }
      return (code & SKIPPABLE_BIT) != 0 ? SKIPPED : null;
    }
  }

  private final byte[] bytes;
  private final long offset;
  private final long timeMillis;
  private final Kind kind;
  private final int idAt;
  private final int dataAt;

  /** Threads may race to fill it, and get equal lists. */
  private @Nullable List<String> decodedNames;

  private LogRecord(byte[] bytes, long offset, long timeMillis, Kind kind, int idAt) {
    this.bytes = bytes;
    this.offset = offset;
    this.timeMillis = timeMillis;
    this.kind = kind;
    this.idAt = idAt;
    this.dataAt = idAt + lengthAt(bytes, idAt - 2);
  }

  /** Returns null if the bytes are damaged, or are of a later release and not skippable. */
  public static @Nullable LogRecord read(byte[] bytes, long offset, long timeMillis) {
    Kind kind = bytes.length >= 2 && bytes[0] == VERSION ? Kind.of(bytes[1]) : null;
    if (kind == Kind.SKIPPED) {
      return new LogRecord(NO_CONTENT, offset, timeMillis, kind, NO_CONTENT.length);
    }
    if (kind == null || bytes.length < NAMES_AT || nameCount(bytes) < 1) {
      return null;
    }
    int at = NAMES_AT;
    for (int left = nameCount(bytes); left > 0 && at + 2 <= bytes.length; left--) {
      at += 2 + lengthAt(bytes, at);
    }
    if (at + 2 > bytes.length) {
      return null;
    }
    LogRecord record = new LogRecord(bytes, offset, timeMillis, kind, at + 2);
    return record.dataAt + (kind == Kind.DISCONNECT ? 0 : 1) <= bytes.length ? record : null;
  }

  static byte[] write(Kind kind, List<String> names, @Nullable String id, byte @Nullable [] data) {
    byte[][] fields = new byte[names.size() + 1][];
    for (int i = 0; i < names.size(); i++) {
      fields[i] = names.get(i).getBytes(UTF_8);
    }
    fields[names.size()] = id == null ? new byte[0] : JsonText.quote(id).getBytes(UTF_8);
    int size = NAMES_AT + (data == null ? 0 : data.length);
    for (byte[] field : fields) {
      size += 2 + field.length;
    }
    byte[] record = new byte[size];
    ByteBuffer out = ByteBuffer.wrap(record).put(VERSION).put(kind.code).putInt(names.size());
    for (byte[] field : fields) {
      out.putChar((char) field.length).put(field);
    }
    if (data != null) {
      out.put(data);
    }
    return record;
  }

  public long offset() {
    return offset;
  }

  /** When the log took it, by the store's clock. */
  public long timeMillis() {
    return timeMillis;
  }

  public Kind kind() {
    return kind;
  }

  /** Bytes in the stored form. */
  public int size() {
    return bytes.length;
  }

  /** Bytes of the id and data together. */
  public int contentSize() {
    return bytes.length - idAt;
  }

  public int nameCount() {
    return nameCount(bytes);
  }

  private static int nameCount(byte[] bytes) {
    return (lengthAt(bytes, 2) << 16) | lengthAt(bytes, 4);
  }

  public List<String> names() {
    List<String> names = decodedNames;
    if (names == null) {
      names = decodeNames();
      decodedNames = names;
    }
    return names;
  }

  private List<String> decodeNames() {
    String[] names = new String[nameCount()];
    for (int i = 0, at = NAMES_AT; i < names.length; i++) {
      int length = lengthAt(bytes, at);
      names[i] = new String(bytes, at + 2, length, UTF_8);
      at += 2 + length;
    }
    return Arrays.asList(names);
  }

  public boolean hasTopic() {
    return kind == Kind.SHARED && lengthAt(bytes, NAMES_AT) > 0;
  }

  public boolean hasId() {
    return dataAt > idAt;
  }

  /** Writes the bare name, which needs no escaping. */
  public void writeTopic(ByteBuf out) {
    out.writeBytes(bytes, NAMES_AT + 2, lengthAt(bytes, NAMES_AT));
  }

  /** Writes a JSON string. */
  public void writeId(ByteBuf out) {
    out.writeBytes(bytes, idAt, dataAt - idAt);
  }

  /** Writes a JSON value that has no line break. */
  public void writeData(ByteBuf out) {
    out.writeBytes(bytes, dataAt, bytes.length - dataAt);
  }

  private static int lengthAt(byte[] bytes, int at) {
    return ((bytes[at] & 0xFF) << 8) | (bytes[at + 1] & 0xFF);
  }
}
