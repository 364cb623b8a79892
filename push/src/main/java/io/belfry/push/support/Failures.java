package io.belfry.push.support;

import java.nio.file.AccessDeniedException;
import java.util.regex.Pattern;

/** Puts failures into words. */
public final class Failures {
  /** Redis repeats a command that it does not know, and so a password or a user's message. */
  private static final Pattern QUOTED_ARGUMENTS =
      Pattern.compile(", with args beginning with.*", Pattern.DOTALL);

  private Failures() {}

  /** The message of the first cause, which client libraries wrap several times. */
  public static String describe(Throwable failure) {
    Throwable cause = failure.getCause();
    if (cause != null) {
      return describe(cause);
    }
    String message = failure.getMessage();
    if (failure instanceof AccessDeniedException) {
      return "permission denied for " + message; // Its message is only the path.
    }
    return message == null
        ? failure.getClass().getSimpleName()
        : QUOTED_ARGUMENTS.matcher(message).replaceFirst("");
  }
}
