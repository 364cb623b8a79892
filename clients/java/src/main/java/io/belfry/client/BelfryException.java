package io.belfry.client;

import io.belfry.client.internal.Transport;

/** Belfry refused something, or could not be reached in time. The message says which. */
public final class BelfryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  BelfryException(String message, int status) {
    super(message);
    this.status = status;
  }

  /** Describes a refusal by Belfry's {@code detail}, or by the status alone if a proxy sent it. */
  static String describe(Transport.Response response) {
    String status = "HTTP " + response.status();
    try {
      return Json.fields(response.body()).required("detail") + " (" + status + ")";
    } catch (IllegalArgumentException noDetail) {
      return status;
    }
  }

  /** Returns the HTTP status of the answer, or 0 if there was none. */
  public int status() {
    return status;
  }
}
