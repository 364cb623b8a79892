package io.belfry.server.config;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A value that {@code toString} hides, so that a record which holds it is safe to print. */
public record Secret<T>(T value) {
  public static <T> @Nullable T valueOrNull(Optional<Secret<T>> secret) {
    return secret.map(Secret::value).orElse(null);
  }

  @Override
  public String toString() {
    return "(hidden)";
  }
}
