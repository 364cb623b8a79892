package io.belfry.server.config;

/** A value that {@code toString} hides, so that a record which holds it is safe to print. */
public record Secret<T>(T value) {
  @Override
  public String toString() {
    return "(hidden)";
  }
}
