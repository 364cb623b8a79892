package io.belfry.push.token;

import org.jspecify.annotations.Nullable;

/** Reads the value of an {@code Authorization} header. */
public final class Bearer {
  private static final String SCHEME = "Bearer ";

  private Bearer() {}

  /** Null if there is no header, or it has another scheme. */
  public static @Nullable String credential(@Nullable String header) {
    return header != null && header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
        ? header.substring(SCHEME.length()).strip()
        : null;
  }
}
