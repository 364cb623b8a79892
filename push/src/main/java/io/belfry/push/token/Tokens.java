package io.belfry.push.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jwt.JWTClaimsSet;
import io.belfry.push.json.JsonException;
import io.belfry.push.json.JsonScanner;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Verifies and mints client tokens. Thread-safe, and never blocks. */
public final class Tokens {
  private static final String HS256_HEADER = encode("{\"alg\":\"HS256\",\"typ\":\"JWT\"}");

  private final TokenSettings providerRules;
  private final TokenSettings secretRules;
  private final InstantSource clock;
  private final List<Secret> secrets;
  private final @Nullable IdentityProvider provider;

  /** The latest good HS256 token's, with its dot. An application signs them all alike. */
  private volatile String usualHeader = HS256_HEADER + ".";

  public Tokens(TokenSettings settings, InstantSource clock) {
    this.providerRules = settings;
    this.secretRules = settings.forSecrets();
    this.clock = clock;
    this.secrets = settings.secrets().stream().map(Secret::new).toList();
    this.provider =
        settings.jwksUrl() == null ? null : new IdentityProvider(settings.jwksUrl(), clock);
  }

  /**
   * Completes at once for HS256, and on another thread for a provider's token. Read a failure with
   * {@link TokenException#of}.
   */
  public CompletableFuture<Claims> verify(String token) {
    byte[] bytes = token.getBytes(UTF_8);
    int payloadAt = token.indexOf('.') + 1;
    int signatureAt = token.lastIndexOf('.') + 1;
    try {
      if (payloadAt == signatureAt || bytes.length != token.length()) {
        throw TokenException.invalid("the token is not a JWT");
      }
      boolean usual = token.startsWith(usualHeader);
      if (!secrets.isEmpty() && (usual || isHs256(decode(bytes, 0, payloadAt - 1)))) {
        checkSignature(bytes, signatureAt - 1, decode(bytes, signatureAt, bytes.length));
        if (!usual) {
          usualHeader = token.substring(0, payloadAt);
        }
        return claims(decode(bytes, payloadAt, signatureAt - 1), secretRules);
      }
      if (provider == null) {
        throw TokenException.invalid("the token's algorithm is not HS256");
      }
      return provider.verify(token).thenCompose(payload -> claims(payload, providerRules));
    } catch (TokenException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Whether there is a secret to sign with. */
  public boolean canMint() {
    return !secrets.isEmpty();
  }

  /** Signs a token with the first secret. */
  public String mint(String user, Duration life, List<String> topics) {
    JWTClaimsSet claims =
        new JWTClaimsSet.Builder()
            .claim(secretRules.userClaim(), user)
            .claim("exp", clock.instant().plus(life).getEpochSecond())
            .claim("topics", topics.isEmpty() ? null : topics)
            .issuer(secretRules.issuer())
            .audience(secretRules.audience())
            .build();
    String signed = HS256_HEADER + "." + encode(claims.toString());
    return signed + "." + encode(secrets.get(0).sign(signed.getBytes(UTF_8), signed.length()));
  }

  private CompletableFuture<Claims> claims(byte[] payload, TokenSettings rules) {
    try {
      return CompletableFuture.completedFuture(ClaimsReader.read(payload, rules, clock.millis()));
    } catch (TokenException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private void checkSignature(byte[] token, int signedLength, byte[] signature)
      throws TokenException {
    for (Secret secret : secrets) {
      if (MessageDigest.isEqual(secret.sign(token, signedLength), signature)) {
        return;
      }
    }
    throw TokenException.invalid("the token is not signed with tokens.secret");
  }

  private static boolean isHs256(byte[] header) throws TokenException {
    JsonScanner json = new JsonScanner(header, ClaimsReader.MAX_DEPTH);
    boolean hs256 = false;
    try {
      for (json.beginObject(); json.hasKey(); ) {
        switch (json.key()) {
          case "alg" -> hs256 = json.text("alg").equals("HS256");
          case "crit" -> throw TokenException.invalid("the token needs an extension (crit)");
          default -> json.value();
        }
      }
      json.end();
    } catch (JsonException e) {
      throw TokenException.invalid("the token is not a JWT");
    }
    return hs256;
  }

  private static byte[] decode(byte[] token, int from, int to) throws TokenException {
    try {
      return Base64.getUrlDecoder().decode(Arrays.copyOfRange(token, from, to));
    } catch (IllegalArgumentException e) {
      throw TokenException.invalid("the token is not a JWT");
    }
  }

  private static String encode(String json) {
    return encode(json.getBytes(UTF_8));
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
