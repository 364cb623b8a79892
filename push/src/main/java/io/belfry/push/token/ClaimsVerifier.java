package io.belfry.push.token;

import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.ExpiredJWTException;
import io.belfry.push.json.JsonException;
import io.belfry.push.json.JsonReader;
import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.Names;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the claims of a token whose signature is valid. Thread-safe. */
@SuppressWarnings("JavaUtilDate") // Nimbus uses it.
final class ClaimsVerifier {
  private static final int MAX_DEPTH = 32;

  /** A new token may come from a clock that is ahead. Nimbus would also allow this for exp. */
  private static final long NOT_BEFORE_SKEW_SECONDS = 60;

  private final TokenSettings settings;

  // One for each reason to refuse, because Nimbus's exceptions differ only in their text.
  private final Check issuer;
  private final Check audience;
  private final Check required;
  private final Check time;

  ClaimsVerifier(TokenSettings settings, InstantSource clock) {
    this.settings = settings;
    issuer = new Check(null, settings.issuer(), Set.of(), null);
    audience = new Check(settings.audience(), null, Set.of(), null);
    required = new Check(null, null, Set.of("sub", "exp"), null);
    time = new Check(null, null, Set.of(), clock);
  }

  Claims verify(byte[] payload) throws TokenException {
    List<String> topics = new ArrayList<>(settings.topics());
    JWTClaimsSet claims;
    try {
      claims = read(new JsonReader(payload, MAX_DEPTH), topics);
    } catch (JsonException | BadMessageException e) {
      throw new TokenException(Refusal.CLAIMS, "in the token's claims, " + e.getMessage());
    }
    if (!issuer.passes(claims)) {
      throw new TokenException(Refusal.ISSUER, "the token's iss is not tokens.issuer");
    }
    checkAudience(claims);
    if (!required.passes(claims)) {
      String missing = claims.getSubject() == null ? settings.userClaim() : "exp";
      throw new TokenException(Refusal.CLAIMS, "the token has no " + missing);
    }
    try {
      time.verify(claims, null);
    } catch (ExpiredJWTException e) {
      throw new TokenException(Refusal.EXPIRED, "the token has expired");
    } catch (BadJWTException e) {
      throw new TokenException(Refusal.NOT_YET_VALID, "the token is not valid yet (nbf)");
    }
    return new Claims(
        claims.getSubject(), claims.getExpirationTime().getTime(), List.copyOf(topics));
  }

  /** Cognito's access tokens have no {@code aud}, and name the application in {@code client_id}. */
  private void checkAudience(JWTClaimsSet claims) throws TokenException {
    if (audience.passes(claims)) {
      return;
    }
    if (!claims.getAudience().isEmpty()) {
      throw new TokenException(Refusal.AUDIENCE, "the token's aud does not hold tokens.audience");
    }
    String clientId = (String) claims.getClaim("client_id");
    if (!audience.passes(new JWTClaimsSet.Builder().audience(clientId).build())) {
      throw new TokenException(
          Refusal.AUDIENCE, "the token has no aud, and its client_id is not tokens.audience");
    }
  }

  /**
   * Returns the user as the subject. Nimbus's own JSON parser would give two users one name: it
   * rounds an integer beyond 63 bits, and replaces bytes that are not UTF-8.
   */
  private JWTClaimsSet read(JsonReader json, List<String> topics)
      throws JsonException, BadMessageException {
    var claims = new JWTClaimsSet.Builder();
    json.requireObject();
    for (String key = json.nextKey(); key != null; key = json.nextKey()) {
      if (json.isNull()) {
        continue;
      }
      if (key.equals(settings.userClaim())) {
        claims.subject(Names.check(key, json.text(key), settings.userBytes()));
      } else if (key.equals("client_id") && json.isString()) {
        claims.claim(key, json.text(key));
      } else {
        switch (key) {
          case "exp" -> claims.expirationTime(date(json.number(key)));
          case "nbf" -> claims.notBeforeTime(date(json.number(key) - NOT_BEFORE_SKEW_SECONDS));
          case "iss" -> claims.issuer(json.text(key));
          case "aud" -> claims.audience(oneOrMany(json, key));
          case "topics" -> topics.addAll(oneOrMany(json, key));
          default -> json.skipValue();
        }
      }
    }
    json.end();
    return claims.build();
  }

  private static Date date(double epochSeconds) {
    return new Date((long) (epochSeconds * 1000));
  }

  private static List<String> oneOrMany(JsonReader json, String key) throws JsonException {
    return json.isArray() ? json.texts(key) : List.of(json.text(key));
  }

  /** Nimbus's verifier. It does not check what is given as null. */
  private static final class Check extends DefaultJWTClaimsVerifier<SecurityContext> {
    private final @Nullable InstantSource clock;

    Check(
        @Nullable String audience,
        @Nullable String issuer,
        Set<String> required,
        @Nullable InstantSource clock) {
      super(
          audience,
          issuer == null ? null : new JWTClaimsSet.Builder().issuer(issuer).build(),
          required);
      this.clock = clock;
      setMaxClockSkew(0);
    }

    boolean passes(JWTClaimsSet claims) {
      try {
        verify(claims, null);
        return true;
      } catch (BadJWTException e) {
        return false;
      }
    }

    @Override
    protected @Nullable Date currentTime() {
      return clock == null ? null : new Date(clock.millis());
    }
  }
}
