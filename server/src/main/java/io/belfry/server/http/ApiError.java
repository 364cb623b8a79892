package io.belfry.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.LinkedHashMap;
import java.util.Map;

/** A refusal, sent as {@code application/problem+json}. Throw it from an endpoint. */
public final class ApiError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;
  private final transient Map<String, Object> fields;

  public ApiError(int status, String detail) {
    this(status, detail, Map.of());
  }

  /** The fields go into the reply beside the standard ones, for programs to act on. */
  public ApiError(int status, String detail, Map<String, Object> fields) {
    super(detail, null, false, false);
    this.status = status;
    this.fields = fields;
  }

  static ApiError noSuchRoute() {
    return new ApiError(
        404, "No such route on this process. Check the path, and the roles that it runs.");
  }

  HttpReply toReply() {
    Map<String, Object> problem = new LinkedHashMap<>();
    problem.put("title", HttpResponseStatus.valueOf(status).reasonPhrase());
    problem.put("status", status);
    problem.put("detail", String.valueOf(getMessage()));
    problem.putAll(fields);
    return HttpReply.json(status, "application/problem+json", problem)
        .with(status == 401 ? "www-authenticate: Bearer\r\n" : "")
        .with(status == 503 ? "retry-after: 1\r\n" : "");
  }
}
