package io.belfry.push.support;

/** A set-up that cannot work. The message is for an operator: it has the fix, and no secret. */
public final class SetupException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public SetupException(String message) {
    super(message);
  }

  /** Appends the message of the failure's root cause. */
  public SetupException(String message, Throwable failure) {
    super(message + " (" + Failures.describe(failure) + ")", failure);
  }
}
