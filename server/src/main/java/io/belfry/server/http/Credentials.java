package io.belfry.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys that this process accepts, and the routes that each opens. Thread-safe. */
public final class Credentials {
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Key(KeyKind kind, byte[] bytes) {}

  private volatile List<Key> keys;

  public Credentials(Map<KeyKind, List<String>> byKind) {
    keys = flatten(byKind);
  }

  /** Holds from the next request on, also on connections that are open. */
  public void replace(Map<KeyKind, List<String>> byKind) {
    keys = flatten(byKind);
  }

  private static List<Key> flatten(Map<KeyKind, List<String>> byKind) {
    List<Key> all = new ArrayList<>();
    byKind.forEach(
        (kind, texts) -> texts.forEach(text -> all.add(new Key(kind, text.getBytes(UTF_8)))));
    return List.copyOf(all);
  }

  /**
   * Throws a 401 or a 403 unless the credential opens such a route. Returns null for a route that
   * asks for no key.
   */
  @Nullable KeyKind check(Access access, @Nullable String credential) {
    if (access == Access.ANYONE) {
      return null;
    }
    String needed =
        KeyKind.MEMBER.opens(access) ? "member" : access == Access.READER ? "API or read" : "API";
    if (credential == null) {
      throw new ApiError(
          401, "Send the %s key in the header Authorization: Bearer <key>.".formatted(needed));
    }
    KeyKind kind = find(credential.getBytes(UTF_8));
    if (kind == null) {
      throw new ApiError(401, unknown(access, needed));
    }
    if (!kind.opens(access)) {
      String limit =
          switch (kind) {
            case PUBLISH -> "The publish key can only publish";
            case MEMBER -> "The member key is only for heartbeats, farewells and pings";
            default -> "The read key can only read status, history, silences and metrics";
          };
      throw new ApiError(403, "%s; this needs the %s key.".formatted(limit, needed));
    }
    return kind;
  }

  private String unknown(Access access, String needed) {
    if (!KeyKind.MEMBER.opens(access)) {
      return "That is not this server's %s key. A client token does not work here."
          .formatted(needed);
    }
    return keys.stream().anyMatch(key -> key.kind() == KeyKind.MEMBER)
        ? "That is not this server's member key."
        : "This server has no member key. Set member-key in its configuration.";
  }

  /** The text without any of the keys, which a script that echoes its commands would show. */
  public String redact(String text) {
    String rest = text;
    for (Key key : keys) {
      rest = rest.replace(new String(key.bytes(), UTF_8), "[key]");
    }
    return rest;
  }

  /** Compares with every key, so that the time taken says nothing about them. */
  private @Nullable KeyKind find(byte[] offered) {
    KeyKind found = null;
    for (Key key : keys) {
      // A generated API key may have been copied into another setting. It stays the API key.
      if (MessageDigest.isEqual(offered, key.bytes()) && found != KeyKind.API) {
        found = key.kind();
      }
    }
    return found;
  }
}
