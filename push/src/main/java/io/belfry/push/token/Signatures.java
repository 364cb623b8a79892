package io.belfry.push.token;

import com.nimbusds.jose.Algorithm;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.AsymmetricJWK;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.KeyType;
import com.nimbusds.jose.jwk.KeyUse;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.util.ByteUtils;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Checks a token's signature against public keys. */
final class Signatures {
  /** What comes before a raw public key in its X.509 form (RFC 8410). */
  private static final Map<Curve, String> X509_PREFIXES =
      Map.of(Curve.Ed25519, "302a300506032b6570032100", Curve.Ed448, "3043300506032b6571033a00");

  private Signatures() {}

  /**
   * The keys that may have signed a token with this header. A certificate's thumbprint in the
   * header is not compared, since many providers list their keys without one.
   */
  static List<JWK> candidates(JWSHeader header, JWKSet keys) {
    JWSAlgorithm algorithm = header.getAlgorithm();
    boolean edwards = JWSAlgorithm.Family.ED.contains(algorithm);
    var matcher =
        new JWKMatcher.Builder()
            .keyType(edwards ? KeyType.OKP : KeyType.forAlgorithm(algorithm))
            .keyUses(KeyUse.SIGNATURE, null);
    if (!edwards) {
      // An Edwards key fits only one algorithm, which has two names.
      matcher.algorithms(new Algorithm[] {algorithm, null});
    }
    if (header.getKeyID() != null) {
      matcher.keyIDs(header.getKeyID(), null);
    }
    return new JWKSelector(matcher.build()).select(keys);
  }

  static boolean isSignedByAny(JWSObject jws, List<JWK> keys) {
    return keys.stream().anyMatch(key -> isSignedBy(jws, key));
  }

  private static boolean isSignedBy(JWSObject jws, JWK key) {
    try {
      if (key instanceof OctetKeyPair edwards) {
        return isSignedByEdwards(jws, edwards);
      }
      return key instanceof AsymmetricJWK pair
          && jws.verify(
              new DefaultJWSVerifierFactory()
                  .createJWSVerifier(jws.getHeader(), pair.toPublicKey()));
    } catch (JOSEException | GeneralSecurityException e) {
      return false; // The key is for another curve or algorithm.
    }
  }

  /** Nimbus needs a further library for EdDSA, which the JDK has built in. */
  private static boolean isSignedByEdwards(JWSObject jws, OctetKeyPair key)
      throws GeneralSecurityException {
    String prefix = X509_PREFIXES.get(key.getCurve());
    if (prefix == null || jws.getHeader().getCriticalParams() != null) {
      return false;
    }
    byte[] encoded = ByteUtils.concat(HexFormat.of().parseHex(prefix), key.getDecodedX());
    Signature signature = Signature.getInstance("EdDSA");
    signature.initVerify(
        KeyFactory.getInstance("EdDSA").generatePublic(new X509EncodedKeySpec(encoded)));
    signature.update(jws.getSigningInput());
    return signature.verify(jws.getSignature().decode());
  }
}
