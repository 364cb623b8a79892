package io.belfry.server.run.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The last lines of a program's output, in a fixed amount of memory. Thread-safe. */
public final class OutputTail {
  static final int MAX_BYTES = 4096;

  private final int lines;
  private final String secret;

  /** More than is sent, so that a secret which spans the cut is still found. */
  private final byte[] recent = new byte[2 * MAX_BYTES];

  private int length;

  /**
   * @param secret is left out of the text: a script that traces its commands can print it
   */
  public OutputTail(int lines, String secret) {
    this.lines = lines;
    this.secret = secret;
  }

  /** Leaves the buffer's position as it is. */
  public synchronized void add(ByteBuffer output) {
    int added = Math.min(output.remaining(), recent.length);
    int kept = Math.min(length, recent.length - added);
    System.arraycopy(recent, length - kept, recent, 0, kept);
    output.get(output.limit() - added, recent, kept, added);
    length = kept + added;
  }

  /** At most {@link #MAX_BYTES} in UTF-8. Bytes that are not UTF-8 become U+FFFD. */
  public synchronized String text() {
    byte[] text = new String(recent, 0, length, UTF_8).replace(secret, "***").getBytes(UTF_8);
    // A full buffer may begin with the end of the secret.
    int first = length == recent.length ? secret.length() : 0;
    int start = text.length;
    int found = 0;
    while (start > first && text.length - start < MAX_BYTES) {
      // The newline at the very end begins no line.
      if (text[start - 1] == '\n' && start < text.length && ++found == lines) {
        break;
      }
      start--;
    }
    while (start < text.length && isInsideCharacter(text[start])) {
      start++;
    }
    return new String(Arrays.copyOfRange(text, start, text.length), UTF_8);
  }

  private static boolean isInsideCharacter(byte utf8) {
    return (utf8 & 0xc0) == 0x80;
  }
}
