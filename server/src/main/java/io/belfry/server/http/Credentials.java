package io.belfry.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides whether a bearer credential opens a route. */
final class Credentials {
  private final List<byte[]> apiKeys;
  private final List<byte[]> publishKeys;

  Credentials(List<String> apiKeys, List<String> publishKeys) {
    this.apiKeys = apiKeys.stream().map(key -> key.getBytes(UTF_8)).toList();
    this.publishKeys = publishKeys.stream().map(key -> key.getBytes(UTF_8)).toList();
  }

  /** Throws a 401 or a 403 unless the credential opens such a route. */
  void check(Access access, @Nullable String bearer) {
    if (access == Access.ANYONE) {
      return;
    }
    if (bearer == null) {
      throw new ApiError(401, "Send the API key in the header Authorization: Bearer <key>.");
    }
    byte[] offered = bearer.getBytes(UTF_8);
    if (matches(offered, apiKeys)) {
      return;
    }
    if (!matches(offered, publishKeys)) {
      throw new ApiError(
          401, "That is not this server's API key. A client token does not work here.");
    }
    if (access != Access.PUBLISHER) {
      throw new ApiError(403, "The publish key can only publish; this needs the API key.");
    }
  }

  private static boolean matches(byte[] offered, List<byte[]> keys) {
    boolean found = false;
    for (byte[] key : keys) {
      found |= MessageDigest.isEqual(offered, key);
    }
    return found;
  }
}
