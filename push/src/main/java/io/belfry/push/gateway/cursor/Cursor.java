package io.belfry.push.gateway.cursor;

import static io.belfry.push.message.Partitions.mix;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.belfry.push.message.Partitions;
import org.jspecify.annotations.Nullable;

/**
 * A client's position in its user's partition and in the shared one. As text it is the version 1,
 * the two offsets and a check, each number as ten base-64 digits. The check covers the offsets and
 * a <i>fingerprint</i> of the user and both epochs, so a cursor is valid only in those epochs. It
 * is no secret: a forged one replays nothing but what its user may read anyway.
 *
 * <p>Clients get this text only while a gateway runs that cannot read a {@link TimedCursor}.
 */
public record Cursor(long userOffset, long sharedOffset) {
  private static final int USER_OFFSET = 1;
  private static final int SHARED_OFFSET = 11;
  private static final int CHECK = 21;
  static final int LENGTH = 31;

  private static final byte VERSION = '1';

  public static long fingerprint(String user, long userEpoch, long sharedEpoch) {
    return mix(mix(Partitions.hash(user) + userEpoch) + sharedEpoch);
  }

  /** Returns null for anything but a cursor that was written with this fingerprint. */
  public static @Nullable Cursor parse(String text, long fingerprint) {
    if (text.length() != LENGTH) {
      return null;
    }
    Cursor cursor =
        new Cursor(
            CursorDigits.read(text, USER_OFFSET, SHARED_OFFSET),
            CursorDigits.read(text, SHARED_OFFSET, CHECK));
    return cursor.text(fingerprint).equals(text) ? cursor : null;
  }

  public String text(long fingerprint) {
    return new String(write(fingerprint, new byte[LENGTH]), US_ASCII);
  }

  /** Fills and returns an array of {@link #LENGTH}. */
  byte[] write(long fingerprint, byte[] out) {
    out[0] = VERSION;
    CursorDigits.write(out, USER_OFFSET, SHARED_OFFSET, userOffset);
    CursorDigits.write(out, SHARED_OFFSET, CHECK, sharedOffset);
    CursorDigits.write(out, CHECK, LENGTH, mix(mix(fingerprint + userOffset) + sharedOffset));
    return out;
  }
}
