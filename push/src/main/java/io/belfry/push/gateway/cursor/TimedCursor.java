package io.belfry.push.gateway.cursor;

import static io.belfry.push.message.Partitions.mix;
import static java.nio.charset.StandardCharsets.US_ASCII;

import org.jspecify.annotations.Nullable;

/**
 * Version 2 of a {@link Cursor}, which also shows which history its offsets belong to. As text it
 * is the version, the fields in base 64, and a check that covers them and the user. So it can be
 * read after the epochs have changed. Times are in <i>steps</i> of about a quarter of a second.
 *
 * @param userStep when the store took the record before {@code userOffset}, if that was known;
 *     likewise {@code sharedStep}
 * @param issued when the cursor was written, by its gateway's clock
 * @param fingerprint as in version 1; the text keeps only its lowest bits
 */
public record TimedCursor(
    long userOffset,
    long sharedOffset,
    long userStep,
    long sharedStep,
    long issued,
    long fingerprint) {
  private static final int USER_OFFSET = 1;
  private static final int SHARED_OFFSET = 9;
  private static final int USER_STEP = 17;
  private static final int SHARED_STEP = 23;
  private static final int ISSUED = 29;
  private static final int FINGERPRINT = 35;
  private static final int CHECK = 40;
  static final int LENGTH = 45;

  private static final int STEP_MILLIS = 256;
  public static final long MAX_STEP = (1L << (CursorDigits.BITS * (FINGERPRINT - ISSUED))) - 1;

  private static final long FINGERPRINT_MASK =
      (1L << (CursorDigits.BITS * (CHECK - FINGERPRINT))) - 1;
  private static final byte VERSION = '2';

  /** A time as a step, which is never 0 and always fits a cursor. */
  public static long step(long epochMillis) {
    return Math.max(1, Math.min(epochMillis / STEP_MILLIS, MAX_STEP));
  }

  /** Returns null for anything but a cursor that was written for this user. */
  public static @Nullable TimedCursor parse(String text, long userHash) {
    if (text.length() != LENGTH) {
      return null;
    }
    TimedCursor cursor =
        new TimedCursor(
            CursorDigits.read(text, USER_OFFSET, SHARED_OFFSET),
            CursorDigits.read(text, SHARED_OFFSET, USER_STEP),
            CursorDigits.read(text, USER_STEP, SHARED_STEP),
            CursorDigits.read(text, SHARED_STEP, ISSUED),
            CursorDigits.read(text, ISSUED, FINGERPRINT),
            CursorDigits.read(text, FINGERPRINT, CHECK));
    return cursor.text(userHash).equals(text) ? cursor : null;
  }

  public boolean hasFingerprint(long wanted) {
    return ((fingerprint ^ wanted) & FINGERPRINT_MASK) == 0;
  }

  public String text(long userHash) {
    return new String(write(userHash, new byte[LENGTH]), US_ASCII);
  }

  /** Fills and returns an array of {@link #LENGTH}. */
  byte[] write(long userHash, byte[] out) {
    out[0] = VERSION;
    CursorDigits.write(out, USER_OFFSET, SHARED_OFFSET, userOffset);
    CursorDigits.write(out, SHARED_OFFSET, USER_STEP, sharedOffset);
    CursorDigits.write(out, USER_STEP, SHARED_STEP, userStep);
    CursorDigits.write(out, SHARED_STEP, ISSUED, sharedStep);
    CursorDigits.write(out, ISSUED, FINGERPRINT, issued);
    CursorDigits.write(out, FINGERPRINT, CHECK, fingerprint);
    long check = mix(mix(mix(userHash + userOffset) + sharedOffset) + userStep);
    check = mix(mix(mix(check + sharedStep) + issued) + (fingerprint & FINGERPRINT_MASK));
    CursorDigits.write(out, CHECK, LENGTH, check);
    return out;
  }
}
