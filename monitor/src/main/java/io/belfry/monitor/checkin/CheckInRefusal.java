package io.belfry.monitor.checkin;

/** Why a heartbeat, farewell or ping was not stored. The message is for its sender. */
public final class CheckInRefusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public enum Reason {
    /** It may work in a moment. */
    UNAVAILABLE,
    /** It will work once an operator has changed something. */
    NOT_ALLOWED,
    UNKNOWN_JOB
  }

  private final Reason reason;

  CheckInRefusal(Reason reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
