package io.belfry.push.token;

import static com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator.noRefresh;
import static com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator.referenceComparison;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.JWKSetCacheRefreshEvaluator;
import com.nimbusds.jose.jwk.source.JWKSetSource;
import com.nimbusds.jose.jwk.source.RefreshAheadCachingJWKSetSource;
import com.nimbusds.jose.proc.SecurityContext;
import io.belfry.http.Urls;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A provider's keys in Nimbus's cache. That cache blocks when it is empty or told to refresh, so
 * such calls run on the fetch thread. Thread-safe, and never blocks.
 */
final class KeyCache {
  private static final Logger LOG = LoggerFactory.getLogger(KeyCache.class);

  /** Keys do not expire, so they are used for as long as the provider is down. */
  private static final long LIFE_MILLIS = Duration.ofDays(36_500).toMillis();

  private static final long REFRESH_AGE_MILLIS = Duration.ofMinutes(5).toMillis();

  /** However many tokens fit no known key, the provider is asked no more often than this. */
  private static final long FETCH_INTERVAL_MILLIS = 2000;

  private final URI url;
  private final LongSupplier millisClock;
  private final ExecutorService fetchThread;
  private final JWKSetSource<SecurityContext> cache;
  private volatile boolean loaded;
  private @Nullable CompletableFuture<JWKSet> refresh;

  KeyCache(URI url, LongSupplier nanoClock, ExecutorService fetchThread) {
    this.url = url;
    this.fetchThread = fetchThread;
    long start = nanoClock.getAsLong(); // Nimbus needs times that are not negative.
    millisClock = () -> NANOSECONDS.toMillis(nanoClock.getAsLong() - start);
    long refreshAhead = LIFE_MILLIS - REFRESH_AGE_MILLIS;
    cache =
        new RefreshAheadCachingJWKSetSource<>(
            new Source(), LIFE_MILLIS, 0, refreshAhead, false, fetchThread, false, null);
  }

  /** The known keys. If they are old, this also starts a fetch in the background. */
  JWKSet current() {
    return loaded ? get(noRefresh(), millisClock.getAsLong()) : new JWKSet();
  }

  /** Keys that were fetched after the given ones. Callers that come together share one fetch. */
  synchronized CompletableFuture<JWKSet> newerThan(JWKSet known) {
    if (refresh == null || refresh.isDone()) {
      long now = millisClock.getAsLong();
      refresh =
          CompletableFuture.supplyAsync(() -> get(referenceComparison(known), now), fetchThread);
    }
    return refresh;
  }

  private JWKSet get(JWKSetCacheRefreshEvaluator evaluator, long nowMillis) {
    try {
      JWKSet keys = cache.getJWKSet(evaluator, nowMillis, null);
      loaded = true;
      return keys;
    } catch (KeySourceException e) {
      throw new CompletionException(
          new TokenException(Refusal.UNAVAILABLE, "the identity provider's keys cannot be loaded"));
    }
  }

  /**
   * Runs on the fetch thread. It waits out the fetch interval, where Nimbus's rate limiter would
   * fail, and so refuse a good token that has a new key.
   */
  private final class Source implements JWKSetSource<SecurityContext> {
    private long nextFetchMillis;
    private long failedAtMillis;

    @Override
    public JWKSet getJWKSet(
        JWKSetCacheRefreshEvaluator evaluator, long requestedAtMillis, SecurityContext context)
        throws KeySourceException {
      if (failedAtMillis > requestedAtMillis) {
        throw new KeySourceException("a fetch failed while this one waited for the thread");
      }
      try {
        Thread.sleep(Math.max(0, nextFetchMillis - millisClock.getAsLong()));
        nextFetchMillis = millisClock.getAsLong() + FETCH_INTERVAL_MILLIS;
        return new JWKSet(KeySet.fetch(url).keys());
      } catch (IOException | InterruptedException e) {
        LOG.warn("Cannot load keys from tokens.jwks-url at {}: {}", Urls.host(url), e.getMessage());
        failedAtMillis = millisClock.getAsLong();
        throw new KeySourceException(e);
      }
    }

    @Override
    public void close() {}
  }
}
