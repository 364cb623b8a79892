package io.belfry.database;

/**
 * The database cannot do the work now, and may later. A route answers it with 503. A write that
 * fails this way may still have been committed.
 *
 * <p>The message is in Belfry's own words, so anyone may read it. There is no cause, because a
 * driver's exception may quote a password.
 */
public final class DatabaseUnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String detail;

  DatabaseUnavailableException(Connector connector, String reason, String detail) {
    super("Cannot use the database (%s): %s".formatted(connector, reason), null, false, false);
    this.detail = detail;
  }

  /** The message and the driver's own words, with no password. For the log and the terminal. */
  public String withDetail() {
    return getMessage() + (detail.isEmpty() ? "" : " (" + detail + ")");
  }
}
