package io.belfry.monitor.state;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static okio.ByteString.encodeUtf8;

import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the link in a notice says. It stays short because it lists no incidents: each incident lists
 * the notices that it was in.
 *
 * <p>It is signed with a random key that is stored with the channel, so every process can check it,
 * and it has nothing to do with any credential.
 *
 * @param notice the same for a notice and its retries, so a failing channel rewrites no incident
 * @param lastNumber the notice's newest incident. A retry may hold newer ones
 */
public record AckToken(String notice, long lastNumber, Instant expires) {
  public static final Duration LIFETIME = Duration.ofHours(24);

  private static final int NOTICE_DIGITS = 12;
  private static final int SIGNATURE_BYTES = 16;

  /** Only hexadecimal digits, which no chat's markup or search for a link's end can break. */
  private static final Pattern TEXT =
      Pattern.compile("(([0-9a-f]{12})([0-9a-f]{10})([0-9a-f]{10}))[0-9a-f]{32}");

  /** The name of the channel's next notice. It changes when the channel has taken one. */
  public static String nextNotice(ChannelState channel) {
    ChannelState.Usage usage = channel.usage();
    return HashedKeys.of(
            String.valueOf(channel.linkKey()), String.valueOf(usage == null ? null : usage.last()))
        .substring(0, NOTICE_DIGITS);
  }

  public static boolean wellFormed(String text) {
    return TEXT.matcher(text).matches();
  }

  /** Empty unless it was signed with this key. It may have expired. */
  public static Optional<AckToken> verify(String text, String key) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()
        || !MessageDigest.isEqual(
            signed(parts.group(1), key).getBytes(US_ASCII), text.getBytes(US_ASCII))) {
      return Optional.empty();
    }
    Instant expires = Instant.ofEpochSecond(Long.parseLong(parts.group(4), 16));
    return Optional.of(new AckToken(parts.group(2), Long.parseLong(parts.group(3), 16), expires));
  }

  public String sign(String key) {
    return signed("%s%010x%010x".formatted(notice, lastNumber, expires.getEpochSecond()), key);
  }

  private static String signed(String claims, String key) {
    return claims
        + encodeUtf8(claims).hmacSha256(encodeUtf8(key)).substring(0, SIGNATURE_BYTES).hex();
  }

  public boolean serves(Incident incident) {
    return incident.number() <= lastNumber && incident.notices().contains(notice);
  }
}
