package io.belfry.push.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObject;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.micrometer.core.instrument.MeterRegistry;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Verifies and mints client tokens. Thread-safe, and never blocks. */
public final class Tokens {
  private static final JWSHeader MINTED_HEADER =
      new JWSHeader.Builder(JWSAlgorithm.HS256).type(JOSEObjectType.JWT).build();

  private final TokenSettings secretSettings;
  private final InstantSource clock;
  private final List<MACVerifier> secrets;
  private final ClaimsVerifier secretClaims;
  private final @Nullable IdentityProvider provider;
  private final ClaimsVerifier providerClaims;
  private final RefusalMetrics refusals;

  public Tokens(TokenSettings settings, InstantSource clock) {
    this(settings, clock, System::nanoTime);
  }

  /** The wall clock is only for the times in a token. All else uses the monotonic clock. */
  Tokens(TokenSettings settings, InstantSource clock, LongSupplier nanoClock) {
    this.secretSettings = settings.forSecrets();
    this.clock = clock;
    this.secrets = settings.secrets().stream().map(Tokens::macVerifier).toList();
    this.secretClaims = new ClaimsVerifier(secretSettings, clock);
    this.provider =
        settings.jwksUrl() == null ? null : new IdentityProvider(settings.jwksUrl(), nanoClock);
    this.providerClaims = new ClaimsVerifier(settings, clock);
    this.refusals = new RefusalMetrics(nanoClock);
  }

  /** Publishes how many tokens were refused, by reason. */
  public void bindTo(MeterRegistry meters) {
    refusals.bindTo(meters);
  }

  /**
   * Completes at once for a token that a secret signed, and on another thread for a provider's.
   * Read a failure with {@link TokenException#of}.
   */
  public CompletableFuture<Claims> verify(String token) {
    try {
      Base64URL[] parts = JOSEObject.split(token);
      JWSAlgorithm algorithm = algorithm(parts[0]);
      if (!secrets.isEmpty() && JWSAlgorithm.Family.HMAC_SHA.contains(algorithm)) {
        checkHmac(algorithm, parts);
        return claims(decode(parts[1]), secretClaims);
      }
      if (provider == null) {
        throw new TokenException(
            Refusal.ALGORITHM,
            "the token's algorithm is not HS256, HS384 or HS512, and there is no tokens.jwks-url");
      }
      return provider
          .verify(token)
          .exceptionallyCompose(failure -> refuse(TokenException.of(failure)))
          .thenCompose(payload -> claims(payload, providerClaims));
    } catch (ParseException | JOSEException e) {
      return refuse(malformed());
    } catch (TokenException e) {
      return refuse(e);
    }
  }

  /** Whether there is a secret to sign with. */
  public boolean canMint() {
    return !secrets.isEmpty();
  }

  /** Signs a token with the first secret. */
  public String mint(String user, Duration lifetime, List<String> topics) {
    Instant now = clock.instant();
    JWTClaimsSet claims =
        new JWTClaimsSet.Builder()
            .claim(secretSettings.userClaim(), user)
            .claim("iat", now.getEpochSecond())
            .claim("exp", now.plus(lifetime).getEpochSecond())
            .claim("topics", topics.isEmpty() ? null : topics)
            .issuer(secretSettings.issuer())
            .audience(secretSettings.audience())
            .build();
    SignedJWT token = new SignedJWT(MINTED_HEADER, claims);
    try {
      token.sign(new MACSigner(secrets.get(0).getSecret()));
    } catch (JOSEException e) {
      throw new IllegalStateException("every Java runtime has HS256", e);
    }
    return token.serialize();
  }

  private CompletableFuture<Claims> claims(byte[] payload, ClaimsVerifier verifier) {
    try {
      return CompletableFuture.completedFuture(verifier.verify(payload));
    } catch (TokenException e) {
      return refuse(e);
    }
  }

  private <T> CompletableFuture<T> refuse(TokenException refusal) {
    refusals.add(refusal);
    return CompletableFuture.failedFuture(refusal);
  }

  private void checkHmac(JWSAlgorithm algorithm, Base64URL[] parts)
      throws TokenException, JOSEException {
    if (parts.length != 3) {
      throw malformed();
    }
    decode(parts[2]);
    byte[] signed = (parts[0] + "." + parts[1]).getBytes(UTF_8);
    for (MACVerifier secret : secrets) {
      if (secret.verify(new JWSHeader(algorithm), signed, parts[2])) {
        return;
      }
    }
    throw new TokenException(Refusal.SIGNATURE, "the token is not signed with tokens.secret");
  }

  /** {@link JWSHeader#parse} would refuse fields that HMAC does not use, such as a numeric kid. */
  private static JWSAlgorithm algorithm(Base64URL header) throws ParseException, TokenException {
    Map<String, Object> fields = JSONObjectUtils.parse(new String(decode(header), UTF_8));
    if (fields == null) {
      throw malformed();
    }
    if (fields.containsKey("crit")) {
      throw new TokenException(Refusal.MALFORMED, "the token needs an extension (crit)");
    }
    return JWSAlgorithm.parse(String.valueOf(fields.get("alg")));
  }

  /** Refuses characters that are not Base64, which Nimbus would skip. */
  private static byte[] decode(Base64URL part) throws TokenException {
    try {
      return Base64.getUrlDecoder().decode(part.toString());
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
  }

  private static TokenException malformed() {
    return new TokenException(Refusal.MALFORMED, "the token is not a JWT");
  }

  /**
   * Nimbus wants 64 bytes for HS512, but other libraries sign with fewer. HMAC itself pads a key
   * with zeros to at least that length, so the same padding here changes no signature.
   */
  private static MACVerifier macVerifier(String secret) {
    byte[] key = secret.getBytes(UTF_8);
    try {
      return new MACVerifier(Arrays.copyOf(key, Math.max(key.length, 64)));
    } catch (JOSEException e) {
      throw new IllegalStateException("the key is long enough", e);
    }
  }
}
