package io.belfry.push.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A shared secret, for one HMAC algorithm. Thread-safe. */
final class HmacKey {
  /** The JDK's name for each algorithm that a token's header may name. */
  static final Map<String, String> ALGORITHMS =
      Map.of("HS256", "HmacSHA256", "HS384", "HmacSHA384", "HS512", "HmacSHA512");

  // Setting up a Mac costs more than using it, and a reconnect storm is all token checks.
  @SuppressWarnings("ThreadLocalUsage") // A process has a few secrets, which live as long as it.
  private final ThreadLocal<Mac> macs;

  HmacKey(String secret, String algorithm) {
    SecretKeySpec key = new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHMS.get(algorithm));
    macs = ThreadLocal.withInitial(() -> newMac(key));
  }

  /** Signs so many bytes from the start. */
  byte[] sign(byte[] bytes, int length) {
    Mac mac = macs.get();
    mac.update(bytes, 0, length);
    return mac.doFinal();
  }

  private static Mac newMac(SecretKeySpec key) {
    try {
      Mac mac = Mac.getInstance(key.getAlgorithm());
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has " + key.getAlgorithm(), e);
    }
  }
}
