package io.belfry.monitor.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/** Short keys that give away nothing of the names they stand for, which may hold secrets. */
public final class HashedKeys {
  private static final int BYTES = 12;

  private HashedKeys() {}

  public static String of(String... parts) {
    try {
      byte[] hash =
          MessageDigest.getInstance("SHA-256").digest(String.join("\0", parts).getBytes(UTF_8));
      return HexFormat.of().formatHex(hash, 0, BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  public static String random(RandomGenerator random) {
    return HexFormat.of().toHexDigits(random.nextLong());
  }
}
