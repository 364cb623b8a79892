package io.belfry.server.run.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.member.format.ProgramOutput;
import java.nio.ByteBuffer;
import java.util.List;

/** The last lines of a program's output, in a fixed amount of memory. Thread-safe. */
public final class OutputTail {
  private final int lines;
  private final String secret;

  /** More than is sent, so that a secret which spans the cut is still found. */
  private final byte[] recent = new byte[2 * ProgramOutput.MAX_BYTES];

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

  /** As {@link ProgramOutput#tail} leaves it, or empty. Bytes that are not UTF-8 become U+FFFD. */
  public synchronized String text() {
    String text = new String(recent, 0, length, UTF_8).replace(secret, "***");
    // A full buffer may begin with the end of the secret.
    int first = length == recent.length ? Math.min(secret.length(), text.length()) : 0;
    String plain = ProgramOutput.tail(text.substring(first));
    List<String> all = plain == null ? List.of() : plain.lines().toList();
    return String.join("\n", all.subList(Math.max(0, all.size() - lines), all.size()));
  }
}
