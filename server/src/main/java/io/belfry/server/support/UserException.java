package io.belfry.server.support;

import io.belfry.push.support.Failures;
import org.jspecify.annotations.Nullable;

/**
 * Something that the user can put right. Its message says what and how, holds no secret, and is all
 * that gets printed.
 */
public final class UserException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UserException(String message) {
    this(message, null);
  }

  public UserException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** The innermost cause in a few words, for a message that explains an I/O failure. */
  public static String reason(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UserException) {
        return String.valueOf(cause.getMessage());
      }
    }
    return Failures.describe(failure);
  }
}
