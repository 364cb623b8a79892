package io.belfry.push.inlet;

import org.jspecify.annotations.Nullable;

/** Why an inlet cannot work. The message quotes no library and no entry, so anyone may read it. */
public final class InletException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public InletException(String message) {
    this(message, null);
  }

  public InletException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
