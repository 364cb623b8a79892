package io.belfry.server.console;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Codes that stand for the API key in a printed link. Each works once and not for long, so that an
 * old log or a browser's history holds nothing of use. Guarded by its own lock.
 */
final class SignInCodes {
  static final Duration LIFETIME = Duration.ofMinutes(10);
  static final int MAX_UNUSED = 100;

  private final SecureRandom random = new SecureRandom();
  private final LongSupplier nanoTime;
  private final Map<String, Grant> unused = new LinkedHashMap<>();

  private record Grant(String key, long issuedNanos) {
    @Override
    public String toString() {
      return "a sign-in grant";
    }
  }

  SignInCodes(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  /** When too many are unused, the oldest stops working. */
  synchronized String issue(String key) {
    if (unused.size() == MAX_UNUSED) {
      unused.remove(unused.keySet().iterator().next());
    }
    byte[] bytes = new byte[18];
    random.nextBytes(bytes);
    String code = Base64.getUrlEncoder().encodeToString(bytes);
    unused.put(code, new Grant(key, nanoTime.getAsLong()));
    return code;
  }

  synchronized Optional<String> redeem(String code) {
    return Optional.ofNullable(unused.remove(code))
        .filter(grant -> nanoTime.getAsLong() - grant.issuedNanos() < LIFETIME.toNanos())
        .map(Grant::key);
  }
}
