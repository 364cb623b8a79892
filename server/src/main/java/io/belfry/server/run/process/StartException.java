package io.belfry.server.run.process;

/** The program could not be started. */
public final class StartException extends Exception {
  private static final long serialVersionUID = 1;

  private final boolean notFound;

  StartException(String reason, boolean notFound) {
    super(reason);
    this.notFound = notFound;
  }

  /** As a shell gives it: 127 for a program that is not found, and 126 for any other failure. */
  public int status() {
    return notFound ? 127 : 126;
  }
}
