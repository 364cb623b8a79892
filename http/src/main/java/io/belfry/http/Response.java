package io.belfry.http;

import java.time.Instant;
import java.util.Optional;
import okhttp3.Headers;

/** An HTTP response, of any status. Its body may repeat the request, so do not show it. */
public record Response(int status, Headers headers, String body) {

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

  @Override
  public String toString() {
    return "HTTP " + status;
  }
}
