package io.belfry.http;

import java.net.URI;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;

/**
 * Reads an HTTP URL. Ask this class for a URL's host and credentials: {@link URI} finds neither
 * when the host has an underscore. An error says what is expected, and never repeats the text.
 */
public final class Urls {
  private static final Pattern WHOLE = Pattern.compile("(?iU)https?://[^/\\\\\\s][^\\\\\\s]*");
  private static final Pattern HOST = Pattern.compile("[\\w.:-]+");
  private static final Pattern ONLY_AUTHORITY = Pattern.compile("\\w+://[^/?#]*");

  private Urls() {}

  /**
   * The URL in ASCII, with its scheme and host in lower case.
   *
   * @throws IllegalArgumentException if the text is not a whole URL
   */
  public static URI parse(String text) {
    HttpUrl url = WHOLE.matcher(text).matches() ? HttpUrl.parse(text) : null;
    if (url == null || !HOST.matcher(url.host()).matches()) {
      throw new IllegalArgumentException(
          "must be a whole URL that starts with http:// or https://, with no spaces."
              + (text.contains("@") ? " In a password, write / as %2F, ? as %3F, # as %23." : ""));
    }
    String ascii = url.uri().toASCIIString();
    // People see some of these URLs, so the slash that the library adds is taken off again.
    return URI.create(
        ONLY_AUTHORITY.matcher(text).matches() ? ascii.replaceFirst("/$", "") : ascii);
  }

  /**
   * As {@link #parse}, for a URL whose {@code user:password@} could only be dropped or leaked.
   *
   * @param reason follows "because"
   */
  public static URI parseWithoutCredentials(String text, String reason) {
    URI url = parse(text);
    if (hasCredentials(read(url))) {
      throw new IllegalArgumentException(
          "must not hold user:password@, because " + reason + ". Remove that part.");
    }
    return url;
  }

  /** The name or address. An IPv6 address is in brackets. */
  public static String host(URI url) {
    String host = read(url).host();
    return host.contains(":") ? "[" + host + "]" : host;
  }

  /** The {@code Host} header of a request: it has the port unless that is the usual one. */
  public static String hostHeader(URI url) {
    HttpUrl parsed = read(url);
    return host(url)
        + (parsed.port() == HttpUrl.defaultPort(parsed.scheme()) ? "" : ":" + parsed.port());
  }

  static HttpUrl read(URI url) {
    HttpUrl parsed = HttpUrl.parse(url.toString());
    if (parsed == null) {
      throw new IllegalArgumentException("not an HTTP URL");
    }
    return parsed;
  }

  static boolean hasCredentials(HttpUrl url) {
    return !url.username().isEmpty() || !url.password().isEmpty();
  }
}
