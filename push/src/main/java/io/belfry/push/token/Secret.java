package io.belfry.push.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** An HS256 key. Thread-safe. */
final class Secret {
  private static final String ALGORITHM = "HmacSHA256";

  // Setting up a Mac costs more than using it, and a reconnect storm is all token checks.
  @SuppressWarnings("ThreadLocalUsage") // A process has a few secrets, which live as long as it.
  private final ThreadLocal<Mac> macs;

  Secret(String secret) {
    SecretKeySpec key = new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM);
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
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has " + ALGORITHM, e);
    }
  }
}
