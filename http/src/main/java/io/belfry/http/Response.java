package io.belfry.http;

import java.time.Instant;
import java.util.Optional;
import okhttp3.Headers;

/** An HTTP response, of any status. Its body may repeat the request, so do not show it. */
public final class Response {
  private final int status;
  private final Headers headers;
  private final String body;

  Response(int status, Headers headers, String body) {
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  public int status() {
    return status;
  }

  public boolean successful() {
    return status / 100 == 2;
  }

  public Optional<String> header(String name) {
    return Optional.ofNullable(headers.get(name));
  }

  /** The time by the server's clock, in whole seconds. */
  public Optional<Instant> date() {
    return Optional.ofNullable(headers.getInstant("Date"));
  }

  public String body() {
    return body;
  }
}
