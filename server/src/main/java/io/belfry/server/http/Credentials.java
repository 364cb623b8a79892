package io.belfry.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys that this process accepts, and the routes that each opens. */
public final class Credentials {
  private final List<byte[]> apiKeys;
  private final List<byte[]> publishKeys;
  private final List<byte[]> memberKeys;
  private final List<String> all;

  public Credentials(List<String> apiKeys, List<String> publishKeys, List<String> memberKeys) {
    this.apiKeys = bytes(apiKeys);
    this.publishKeys = bytes(publishKeys);
    this.memberKeys = bytes(memberKeys);
    all = Stream.of(apiKeys, publishKeys, memberKeys).flatMap(List::stream).toList();
  }

  private static List<byte[]> bytes(List<String> keys) {
    return keys.stream().map(key -> key.getBytes(UTF_8)).toList();
  }

  /** Throws a 401 or a 403 unless the credential opens such a route. */
  void check(Access access, @Nullable String credential) {
    if (access == Access.ANYONE) {
      return;
    }
    boolean forMembers = access == Access.MEMBER || access == Access.PING;
    if (credential == null) {
      throw new ApiError(
          401,
          "Send the %s key in the header Authorization: Bearer <key>."
              .formatted(forMembers ? "member" : "API"));
    }
    byte[] offered = credential.getBytes(UTF_8);
    if (matches(offered, apiKeys)) {
      return;
    }
    if (matches(offered, publishKeys)) {
      if (access != Access.PUBLISHER) {
        throw new ApiError(
            403,
            "The publish key can only publish; this needs the %s key."
                .formatted(forMembers ? "member" : "API"));
      }
    } else if (matches(offered, memberKeys)) {
      if (!forMembers) {
        throw new ApiError(
            403,
            "The member key is only for heartbeats, farewells and pings; this needs the API key.");
      }
    } else if (!forMembers) {
      throw new ApiError(
          401, "That is not this server's API key. A client token does not work here.");
    } else {
      throw new ApiError(
          401,
          memberKeys.isEmpty()
              ? "This server has no member key. Set member-key in its configuration."
              : "That is not this server's member key.");
    }
  }

  /** The text without any of the keys, which a script that echoes its commands would show. */
  public String redact(String text) {
    return all.stream().reduce(text, (rest, key) -> rest.replace(key, "[key]"));
  }

  private static boolean matches(byte[] offered, List<byte[]> keys) {
    boolean found = false;
    for (byte[] key : keys) {
      found |= MessageDigest.isEqual(offered, key);
    }
    return found;
  }
}
