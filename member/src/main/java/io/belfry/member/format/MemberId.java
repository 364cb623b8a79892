package io.belfry.member.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * One process of a member. Nodes with equal ids are the same process in different sessions; the
 * same name with another {@code process} is a restart.
 *
 * @param name the name as people read it
 * @param process random for each process; empty for a node that is only a name
 */
public record MemberId(String name, String process) {
  private static final String SEPARATOR = "@";

  /** Of a group, a member or a job, in UTF-8. */
  public static final int MAX_NAME_BYTES = 256;

  public static MemberId newProcess(String name) {
    return new MemberId(name, HexFormat.of().toHexDigits(new SecureRandom().nextLong()));
  }

  /**
   * Returns the value, or throws {@link IllegalArgumentException}.
   *
   * @param what "group" or "name"
   */
  public static String checkName(String what, String value) {
    if (value.isBlank() || value.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException(
          "A member's %s must be neither blank nor over %d bytes".formatted(what, MAX_NAME_BYTES));
    }
    return value;
  }

  /** Reads the name of a member's node or of a farewell. Every string gives some id. */
  public static MemberId parse(String nodeName) {
    String[] parts = nodeName.split(SEPARATOR, 3);
    if (parts.length == 1 || parts[0].isEmpty()) {
      return new MemberId(PathNames.decode(nodeName), "");
    }
    return new MemberId(PathNames.decode(parts[0]), parts[1]);
  }

  /** {@code name@process@session}, with the session in hexadecimal. */
  public String nodeName(long session) {
    return farewellName() + SEPARATOR + Long.toHexString(session);
  }

  /** {@code name@process}. */
  public String farewellName() {
    return PathNames.encode(name) + SEPARATOR + process;
  }
}
