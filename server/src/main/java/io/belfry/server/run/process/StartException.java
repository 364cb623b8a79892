package io.belfry.server.run.process;

/** The program could not be started. */
public final class StartException extends Exception {
  private static final long serialVersionUID = 1;

  // A shell's statuses for a program that cannot start.
  private static final int NOT_EXECUTABLE = 126;
  private static final int NOT_FOUND = 127;

  private final boolean notFound;

  StartException(String reason, boolean notFound) {
    super(reason);
    this.notFound = notFound;
  }

  public int status() {
    return notFound ? NOT_FOUND : NOT_EXECUTABLE;
  }
}
