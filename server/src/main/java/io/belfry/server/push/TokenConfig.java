package io.belfry.server.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.http.Urls;
import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.Names;
import io.belfry.push.token.KeySet;
import io.belfry.push.token.TokenSettings;
import io.belfry.push.token.Tokens;
import io.belfry.server.config.Checks;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Section;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code tokens} section. */
public final class TokenConfig {
  private static final int SHORTEST_SECRET_BYTES = 32;

  private final NodeConfig node;
  private final Section section;
  private final int nameBytes;
  private final List<String> secrets;
  private final @Nullable URI jwksUrl;
  private final @Nullable String issuer;
  private final @Nullable String audience;
  private final String userClaim;
  private final List<String> topics;

  public TokenConfig(NodeConfig node) {
    this.node = node;
    section = node.root().section("tokens");
    nameBytes = LimitsConfig.nameBytes(node.root().section("limits"));
    secrets = section.list("secret", TokenConfig::checkSecret);
    jwksUrl = section.httpUrl("jwks-url").orElse(null);
    issuer = section.optionalText("issuer").orElse(null);
    audience = section.optionalText("audience").orElse(null);
    userClaim = section.optionalText("user-claim").orElse("sub");
    topics = section.list("topics", grant -> checkGrant(grant, nameBytes));
    if (jwksUrl != null && (issuer == null || audience == null)) {
      throw section.error(
          issuer == null ? "issuer" : "audience",
          "is needed with jwks-url, or tokens that the provider made for other applications would"
              + " be accepted too. "
              + (issuer == null
                  ? "Copy it from the iss claim of one of your tokens."
                  : "Give the name that the provider has for this application alone, such as its"
                      + " client id. Tokens must hold it in aud, or have no aud and hold it in"
                      + " client_id."));
    }
    if (jwksUrl != null && "account".equals(audience) && isKeycloak(issuer)) {
      throw section.error(
          "audience",
          "must not be \"account\", which Keycloak puts in the tokens of every application in the"
              + " realm. Add an Audience mapper to your client there, and give that audience here.");
    }
  }

  private static boolean isKeycloak(@Nullable String issuer) {
    return issuer != null && issuer.contains("/realms/");
  }

  /** Checks a topic's name, or a prefix of one followed by a star. */
  static String checkGrant(String grant, int nameBytes) {
    String name = grant.endsWith("*") ? grant.substring(0, grant.length() - 1) : grant;
    try {
      if (!grant.equals("*")) {
        Names.checkTopic(name, nameBytes);
      }
      return grant;
    } catch (BadMessageException e) {
      throw new IllegalArgumentException(e.getMessage() + " (a grant may end in *).", e);
    }
  }

  private static String checkSecret(String secret) {
    if (secret.getBytes(UTF_8).length < SHORTEST_SECRET_BYTES) {
      throw new IllegalArgumentException(
          "must be %s or more bytes. Make one with: openssl rand -hex 24"
              .formatted(SHORTEST_SECRET_BYTES));
    }
    return secret;
  }

  public int nameBytes() {
    return nameBytes;
  }

  boolean generatesSecret() {
    return secrets.isEmpty() && jwksUrl == null;
  }

  public Tokens open() {
    List<String> used = generatesSecret() ? List.of(node.dataDir().tokenSecret()) : secrets;
    return new Tokens(
        new TokenSettings(used, jwksUrl, issuer, audience, userClaim, topics, nameBytes),
        Clock.systemUTC());
  }

  void check(Checks checks) {
    URI url = jwksUrl;
    if (url != null) {
      checks.attempt("identity provider", () -> countKeys(url) + " keys at " + Urls.host(url));
    }
  }

  private int countKeys(URI url) {
    String problem;
    try {
      int count = KeySet.fetch(url).keys().size();
      if (count > 0) {
        return count;
      }
      problem = "it lists no usable key";
    } catch (IOException e) {
      problem = e.getMessage();
    }
    throw section.error(
        "jwks-url",
        "gave no key set (%s). Copy jwks_uri from the provider's /.well-known/openid-configuration."
            .formatted(problem));
  }
}
