package io.belfry.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.RequestBody;
import okio.BufferedSink;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP request. A {@code user:password@} in the URL becomes Basic authentication. One thread
 * builds it, and does not change it after sending.
 */
public final class Request {
  private static final int DEFAULT_BODY_LIMIT = 64 * 1024;

  private final String method;
  private final URI url;
  private final Map<String, String> headers = new LinkedHashMap<>(Map.of("User-Agent", "Belfry"));
  private String body = "";

  final Duration timeout;
  int bodyLimit = DEFAULT_BODY_LIMIT;
  boolean followsRedirects;

  /**
   * @param timeout for the whole call, from finding the host to the last byte of the answer
   */
  public Request(String method, URI url, Duration timeout) {
    this.method = method;
    this.url = url;
    this.timeout = timeout;
  }

  /** The value of an {@code Authorization} header. */
  public static String basic(String user, String password) {
    return Credentials.basic(user, password, UTF_8);
  }

  public Request header(String name, String value) {
    headers.put(name, value);
    return this;
  }

  public Request body(String text) {
    body = text;
    return this;
  }

  /** The rest of a longer answer is not read. */
  public Request readAtMost(int bytes) {
    bodyLimit = bytes;
    return this;
  }

  /** Credentials are not sent to another host, and a redirect from HTTPS to HTTP fails. */
  public Request followRedirects() {
    followsRedirects = true;
    return this;
  }

  okhttp3.Request build() {
    HttpUrl target = Urls.read(url);
    boolean bodyless = method.equals("GET") || method.equals("HEAD");
    var request =
        new okhttp3.Request.Builder()
            .url(target.newBuilder().username("").password("").build())
            .method(method, bodyless ? null : new OneShotBody(body.getBytes(UTF_8)));
    if (Urls.hasCredentials(target)) {
      request.header("Authorization", basic(target.username(), target.password()));
    }
    headers.forEach(request::header);
    return request.build();
  }

  /** Keeps the library from repeating a request by itself, which could send an SMS twice. */
  private static final class OneShotBody extends RequestBody {
    private final byte[] bytes;

    OneShotBody(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public @Nullable MediaType contentType() {
      return null;
    }

    @Override
    public long contentLength() {
      return bytes.length;
    }

    @Override
    public boolean isOneShot() {
      return true;
    }

    @Override
    public void writeTo(BufferedSink sink) throws IOException {
      sink.write(bytes);
    }
  }
}
