package io.belfry.push.redis;

import io.lettuce.core.RedisURI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How to reach Redis. Its string form names the address, and never a password. */
public record RedisSettings(RedisURI uri, @Nullable Path caFile) {
  /** A publisher waits this long for its 503 when Redis hangs. */
  static final Duration TIMEOUT = Duration.ofSeconds(4);

  private static final Pattern HOST_AND_PORT = Pattern.compile("([\\w.-]+):(\\d{1,5})");

  /**
   * @param caFile a PEM file of certificates to trust instead of the JVM's
   * @throws IllegalArgumentException if the URL is malformed
   */
  public RedisSettings(String url, @Nullable String sentinelPassword, @Nullable Path caFile) {
    this(parse(url), caFile);
    uri.setTimeout(TIMEOUT);
    for (RedisURI sentinel : uri.getSentinels()) {
      sentinel.setTimeout(TIMEOUT);
      if (sentinelPassword != null) {
        sentinel.setAuthentication(sentinelPassword);
      }
    }
  }

  public static RedisSettings of(String url) {
    return new RedisSettings(url, null, null);
  }

  private static RedisURI parse(String url) {
    String expected =
        "must look like redis://:password@host:6379/0, rediss://... for TLS, or"
            + " redis-sentinel://:password@host1:26379,host2:26379/0#master."
            + " Percent-encode characters such as @, # and / in the password.";
    RedisURI uri;
    try {
      String scheme = url.substring(0, url.indexOf(':'));
      uri = RedisURI.create(scheme.toLowerCase(Locale.ROOT) + url.substring(scheme.length()));
    } catch (RuntimeException quotesTheUrl) {
      throw new IllegalArgumentException(expected);
    }
    // With an underscore in it, as in many container names, Lettuce leaves the port in the host.
    Matcher unsplit = HOST_AND_PORT.matcher(String.valueOf(uri.getHost()));
    if (unsplit.matches()) {
      uri.setHost(unsplit.group(1));
      uri.setPort(Integer.parseInt(unsplit.group(2)));
    }
    // Lettuce would take all or part of a password that is not encoded for the host's name.
    if (url.matches(".*://.*[/?#].*@.*")
        || !address(uri).matches("([\\w.-]+|\\[[\\w:.%]+]):\\d+(,.+)?")) {
      throw new IllegalArgumentException(expected);
    }
    return uri;
  }

  private static String address(RedisURI uri) {
    return uri.getSentinels().isEmpty()
        ? uri.getHost() + ":" + uri.getPort()
        : uri.getSentinels().stream().map(RedisSettings::address).collect(Collectors.joining(","));
  }

  @Override
  public String toString() {
    return address(uri);
  }
}
