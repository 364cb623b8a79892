package io.belfry.server.http;

import io.belfry.push.token.Bearer;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * One request whose credential has passed and whose body has arrived. Its event loop answers it.
 */
public final class Call {
  private static final Logger LOG = LoggerFactory.getLogger(Call.class);
  private static final CharSequence JSON = HttpHeaders.createOptimized("application/json");
  static final String ACCEPTED = "{\"accepted\":true}\n";

  private final HttpServerRequest request;
  private final Map<String, String> pathParams;
  private final byte[] body;

  Call(HttpServerRequest request, Map<String, String> pathParams, byte[] body) {
    this.pathParams = pathParams;
    this.request = request;
    this.body = body;
  }

  public HttpServerRequest request() {
    return request;
  }

  public byte[] body() {
    return body;
  }

  /** The body as a JSON object, whatever its content type; an empty body is an empty object. */
  public JsonNode json() {
    try {
      JsonNode json = ApiJson.MAPPER.readTree(body);
      if (json.isMissingNode()) {
        return ApiJson.MAPPER.createObjectNode();
      }
      if (json.isObject()) {
        return json;
      }
      throw new ApiError(400, "The body must be a JSON object.");
    } catch (JacksonException e) {
      throw new ApiError(400, "The body is not valid JSON in UTF-8.");
    }
  }

  /** A decoded {@code :name} segment of the route's path. */
  public String pathParam(String name) {
    return Objects.requireNonNull(pathParams.get(name), name);
  }

  public @Nullable String bearer() {
    return bearer(request);
  }

  static @Nullable String bearer(HttpServerRequest request) {
    return Bearer.credential(request.getHeader(HttpHeaders.AUTHORIZATION));
  }

  /** Answers 202. */
  public void accepted() {
    request.response().setStatusCode(202).putHeader(HttpHeaders.CONTENT_TYPE, JSON).end(ACCEPTED);
  }

  public void reply(int status, Object json) {
    send(request.response(), status, "application/json", json);
  }

  /** Goes on with the result back on this call's event loop; a failure becomes the reply. */
  public <T extends @Nullable Object> void after(CompletionStage<T> work, Consumer<T> then) {
    Context loop = Vertx.currentContext();
    Thread owner = Thread.currentThread();
    work.whenComplete(
        (result, failure) -> {
          if (Thread.currentThread() == owner) {
            resume(result, failure, then);
          } else {
            loop.runOnContext(nothing -> resume(result, failure, then));
          }
        });
  }

  private <T extends @Nullable Object> void resume(
      T result, @Nullable Throwable failure, Consumer<T> then) {
    if (failure != null) {
      fail(failure);
      return;
    }
    try {
      then.accept(result);
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  /** An {@link ApiError} is sent as it is. Anything else is logged, and answered with a 500. */
  public void fail(Throwable failure) {
    fail(request, failure);
  }

  static void fail(HttpServerRequest request, Throwable failure) {
    if (failure instanceof CompletionException && failure.getCause() != null) {
      fail(request, failure.getCause());
    } else if (failure instanceof ApiError error) {
      refuse(request.response(), error);
    } else {
      LOG.error("{} {} failed", request.method(), request.path(), failure);
      refuse(request.response(), new ApiError(500, "Belfry failed; its log has the cause."));
    }
  }

  private static void refuse(HttpServerResponse response, ApiError error) {
    if (response.headWritten()) {
      return;
    }
    if (error.status() == 401) {
      response.putHeader("www-authenticate", "Bearer");
    } else if (error.status() == 503) {
      response.putHeader(HttpHeaders.RETRY_AFTER, "1");
    }
    Map<String, Object> problem = new LinkedHashMap<>();
    problem.put("title", HttpResponseStatus.valueOf(error.status()).reasonPhrase());
    problem.put("status", error.status());
    problem.put("detail", String.valueOf(error.getMessage()));
    problem.putAll(error.fields());
    send(response, error.status(), "application/problem+json", problem);
  }

  private static void send(HttpServerResponse response, int status, String type, Object json) {
    response
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, type)
        .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
        .end(Buffer.buffer(ApiJson.MAPPER.writeValueAsBytes(json)).appendByte((byte) '\n'));
  }
}
