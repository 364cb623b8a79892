package io.belfry.server.command.remote;

import io.belfry.http.HttpFailure;
import io.belfry.http.Request;
import io.belfry.http.Response;
import io.belfry.server.support.UserException;
import java.net.URI;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls the HTTP API for a command. Every failure is a {@link UserException}. */
record ApiClient(ServerOptions server) {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final int MAX_REPLY_BYTES = 64 << 20;

  /** Matches an untrusted or misnamed certificate. The clients report only a failure's text. */
  private static final Pattern CERTIFICATE_FAILURE =
      Pattern.compile(" certific|subject alternative|name matching");

  /** The error for a server that cannot be reached, with the likely fix. */
  static UserException unreachable(String detail) {
    return new UserException(
        detail
            + (CERTIFICATE_FAILURE.matcher(detail).find()
                ? ". The certificate must be trusted, and must name the host in --url or http.url."
                    + " A self-signed one is trusted as tls.certificate in --config."
                    + " If you have just replaced that file, send the server SIGHUP."
                : ". Is `belfry serve` running there, and is http or https right?"
                    + " Name another server with --url or --config."));
  }

  JsonNode get(String path) {
    return call("GET", path, null);
  }

  JsonNode post(String path, @Nullable Object json) {
    return call("POST", path, json);
  }

  private JsonNode call(String method, String path, @Nullable Object json) {
    Response response = send(method, path, json, server.apiKey());
    for (String key : server.spareKeys()) {
      if (response.status() == 401) {
        response = send(method, path, json, key);
      }
    }
    return read(response);
  }

  private Response send(String method, String path, @Nullable Object json, String key) {
    Request request =
        new Request(method, URI.create(server.url() + path), TIMEOUT)
            .header("Authorization", "Bearer " + key)
            .header("Content-Type", "application/json")
            .body(json == null ? "" : JsonMapper.shared().writeValueAsString(json))
            .readAtMost(MAX_REPLY_BYTES);
    try {
      return server.outboundClient().send(request);
    } catch (HttpFailure e) {
      String reason = e.refused() ? "no connection" : e.getMessage();
      throw unreachable("cannot reach %s: %s".formatted(server.url(), reason));
    }
  }

  private JsonNode read(Response response) {
    try {
      JsonNode reply = JsonMapper.shared().readTree(response.body());
      if (response.status() == 401) {
        throw new UserException(server.wrongKeyMessage());
      }
      if (response.status() >= 300) {
        throw new UserException(
            reply.path("detail").asString(server.url() + " answered " + response.status()));
      }
      return reply;
    } catch (JacksonException e) {
      throw new UserException(
          "%s answered %d, but not as Belfry does. Check the address and port; behind a proxy, check that Belfry is running."
              .formatted(server.url(), response.status()),
          e);
    }
  }
}
