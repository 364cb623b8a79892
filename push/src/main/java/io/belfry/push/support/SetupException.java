package io.belfry.push.support;

/**
 * Why a store, a gateway or an inlet cannot work as it is set up. The message is for an operator.
 * It holds no secret and no entry, because an inlet's is stored where anyone may read it.
 */
public final class SetupException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public SetupException(String message) {
    super(message);
  }

  public SetupException(String message, Throwable cause) {
    super(message, cause);
  }
}
