package io.belfry.member.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a program's output fit to store and to show. */
public final class ProgramOutput {
  public static final int MAX_BYTES = 4_096;

  /** A terminal's colour codes, controls but for tab and newline, and marks that reverse text. */
  private static final Pattern NOT_TEXT =
      Pattern.compile(
          "\\e\\[[0-?]*+[ -/]*+[@-~]|[\\p{Cc}&&[^\\t\\n]]|[\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");

  private static final Pattern LINE_BREAK = Pattern.compile("\\R");

  private ProgramOutput() {}

  /**
   * Its last {@link #MAX_BYTES} as plain text, from a whole character on. Null if that is blank.
   */
  public static @Nullable String tail(String output) {
    String lines = LINE_BREAK.matcher(output).replaceAll("\n");
    byte[] bytes = NOT_TEXT.matcher(lines).replaceAll("").stripTrailing().getBytes(UTF_8);
    int start = Math.max(0, bytes.length - MAX_BYTES);
    while (start < bytes.length && isContinuation(bytes[start])) {
      start++;
    }
    return start == bytes.length ? null : new String(bytes, start, bytes.length - start, UTF_8);
  }

  private static boolean isContinuation(byte part) {
    return (part & 0xC0) == 0x80;
  }
}
