package io.belfry.server.command.remote;

import io.belfry.http.HttpFailure;
import io.belfry.http.OutboundClient;
import io.belfry.http.Request;
import io.belfry.http.Response;
import io.belfry.server.http.ApiJson;
import io.belfry.server.support.UserException;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Calls the HTTP API for a command. Every failure is a {@link UserException}. */
public final class ApiClient {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final int MAX_REPLY_BYTES = 64 << 20;

  private final OutboundClient http;
  private final URI url;
  private final String apiKey;
  private final String wrongKey;

  ApiClient(OutboundClient http, URI url, String apiKey, String wrongKey) {
    this.http = http;
    this.url = url;
    this.apiKey = apiKey;
    this.wrongKey = wrongKey;
  }

  public JsonNode get(String path) {
    return call("GET", path, null);
  }

  public JsonNode call(String method, String path, @Nullable Object json) {
    Request request =
        new Request(method, URI.create(url + path), TIMEOUT)
            .header("Authorization", "Bearer " + apiKey)
            .header("Content-Type", "application/json")
            .body(json == null ? "" : ApiJson.MAPPER.writeValueAsString(json))
            .readAtMost(MAX_REPLY_BYTES);
    try {
      return read(http.send(request));
    } catch (HttpFailure e) {
      throw NoAnswer.error(
          "cannot reach %s: %s".formatted(url, e.refused() ? "no connection" : e.getMessage()));
    }
  }

  private JsonNode read(Response response) {
    try {
      JsonNode reply = ApiJson.MAPPER.readTree(response.body());
      if (response.status() == 401) {
        throw new UserException(wrongKey);
      }
      if (response.status() >= 300) {
        throw new UserException(
            reply.path("detail").asString(url + " answered " + response.status()));
      }
      return reply;
    } catch (JacksonException e) {
      throw new UserException(
          "%s answered %d, but not as Belfry does. Check the address and port; behind a proxy, check that Belfry is running."
              .formatted(url, response.status()),
          e);
    }
  }
}
