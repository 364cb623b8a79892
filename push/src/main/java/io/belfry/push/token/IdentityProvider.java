package io.belfry.push.token;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.URI;
import java.text.ParseException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/**
 * Checks signatures against a provider's published keys. Fetching and checking each have their own
 * threads, so a slow provider delays only tokens whose key is not known yet. Thread-safe.
 */
final class IdentityProvider {
  private static final int MAX_WAITING_CHARACTERS = 8 << 20;

  private final KeyCache keys;
  private final Executor verifyThreads =
      threads("belfry-tokens", Runtime.getRuntime().availableProcessors());
  private final AtomicInteger waitingCharacters = new AtomicInteger();

  IdentityProvider(URI url, LongSupplier nanoClock) {
    keys = new KeyCache(url, nanoClock, threads("belfry-jwks", 1));
  }

  /** Returns the payload of a token that the provider signed. */
  CompletableFuture<byte[]> verify(String token) throws TokenException {
    JWSObject jws;
    try {
      jws = JWSObject.parse(token);
    } catch (ParseException e) {
      throw new TokenException(Refusal.MALFORMED, "the token is not a signed JWT");
    }
    if (!JWSAlgorithm.Family.SIGNATURE.contains(jws.getHeader().getAlgorithm())) {
      throw new TokenException(Refusal.ALGORITHM, "the token's algorithm is not accepted");
    }
    if (waitingCharacters.addAndGet(token.length()) > MAX_WAITING_CHARACTERS) {
      waitingCharacters.addAndGet(-token.length());
      return CompletableFuture.failedFuture(new RejectedExecutionException());
    }
    return CompletableFuture.completedFuture(jws)
        .thenComposeAsync(this::checkWithKnownKeys, verifyThreads)
        .whenComplete((payload, failure) -> waitingCharacters.addAndGet(-token.length()));
  }

  private CompletableFuture<byte[]> checkWithKnownKeys(JWSObject jws) {
    JWKSet known = keys.current();
    if (Signatures.isSignedByAny(jws, Signatures.candidates(jws.getHeader(), known))) {
      return CompletableFuture.completedFuture(jws.getPayload().toBytes());
    }
    // The key may be new, or may have replaced another under the same id.
    return keys.newerThan(known)
        .thenComposeAsync(fresh -> checkWithFreshKeys(jws, fresh), verifyThreads);
  }

  private static CompletableFuture<byte[]> checkWithFreshKeys(JWSObject jws, JWKSet fresh) {
    List<JWK> candidates = Signatures.candidates(jws.getHeader(), fresh);
    return Signatures.isSignedByAny(jws, candidates)
        ? CompletableFuture.completedFuture(jws.getPayload().toBytes())
        : CompletableFuture.failedFuture(
            new TokenException(
                candidates.isEmpty() ? Refusal.UNKNOWN_KEY : Refusal.SIGNATURE,
                "the token is not signed by a key at tokens.jwks-url"));
  }

  /** Daemon threads that end when idle, so there is nothing to close. */
  private static ExecutorService threads(String name, int count) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            count,
            count,
            60_000,
            MILLISECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory(name, true));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
