package io.belfry.push.message;

/** Input that will never be accepted, so a retry is of no use. The message says why. */
public final class BadMessageException extends Exception {
  private static final long serialVersionUID = 1;

  private final boolean tooLarge;

  public BadMessageException(String message) {
    this(message, false);
  }

  BadMessageException(String message, boolean tooLarge) {
    super(message, null, false, false);
    this.tooLarge = tooLarge;
  }

  /** Whether it exceeds a limit in bytes. */
  public boolean tooLarge() {
    return tooLarge;
  }
}
