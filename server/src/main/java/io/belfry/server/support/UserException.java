package io.belfry.server.support;

import org.jspecify.annotations.Nullable;

/**
 * An error that the user can correct. Its message says what and how, holds no secret, and is all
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
}
