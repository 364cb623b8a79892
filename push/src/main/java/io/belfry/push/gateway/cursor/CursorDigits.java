package io.belfry.push.gateway.cursor;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** Numbers of a fixed width in base 64, with digits that are safe in a URL. */
final class CursorDigits {
  static final int BITS = 6;

  private static final String ALPHABET =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
  private static final byte[] DIGITS = ALPHABET.getBytes(US_ASCII);

  private CursorDigits() {}

  /** Writes the number's lowest digits. */
  static void write(byte[] out, int from, int to, long number) {
    for (int i = from; i < to; i++) {
      out[i] = DIGITS[(int) (number >>> (BITS * (to - 1 - i))) & 63];
    }
  }

  /** Reads a character that is no digit as if it were one, so compare with what is written. */
  static long read(String text, int from, int to) {
    long number = 0;
    for (int i = from; i < to; i++) {
      number = (number << BITS) | (ALPHABET.indexOf(text.charAt(i)) & 63);
    }
    return number;
  }
}
