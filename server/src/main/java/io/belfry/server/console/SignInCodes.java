package io.belfry.server.console;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;

/**
 * Codes that stand for a key in a printed link. Each works once and not for long, so that an old
 * log or a browser's history holds nothing of use. Thread-safe.
 */
final class SignInCodes {
  static final Duration LIFETIME = Duration.ofMinutes(10);
  static final int MAX_UNUSED = 100;

  private final SecureRandom random = new SecureRandom();
  private final Cache<String, String> keysByCode;

  SignInCodes(Ticker ticker) {
    keysByCode =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1) // One segment, so that the limit counts all codes together.
            .maximumSize(MAX_UNUSED)
            .expireAfterWrite(LIFETIME)
            .ticker(ticker)
            .build();
  }

  /** When too many are unused, the oldest stops working. */
  String issue(String key) {
    byte[] bytes = new byte[18];
    random.nextBytes(bytes);
    String code = Base64.getUrlEncoder().encodeToString(bytes);
    keysByCode.put(code, key);
    return code;
  }

  Optional<String> redeem(String code) {
    return Optional.ofNullable(keysByCode.asMap().remove(code));
  }
}
