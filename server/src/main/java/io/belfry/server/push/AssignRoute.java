package io.belfry.server.push;

import static io.netty.handler.codec.http.HttpMethod.OPTIONS;
import static io.netty.handler.codec.http.HttpMethod.POST;

import io.belfry.push.dispatch.Dispatcher;
import io.belfry.push.registry.GatewayRecord;
import io.belfry.push.token.TokenException;
import io.belfry.push.token.Tokens;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import io.micrometer.core.instrument.Counter;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;

/**
 * {@code POST /v1/assign}. Pages on any origin may call it: the credential is a token that a page
 * must hold, and never a cookie that a browser would add.
 */
record AssignRoute(Dispatcher dispatcher, Tokens tokens, Counter assignments) {
  private static final String PATH = "/v1/assign";

  void mount(Api api) {
    api.route(POST, PATH, Access.ANYONE, this::answer);
    api.route(OPTIONS, PATH, Access.ANYONE, AssignRoute::preflight);
  }

  private static void preflight(Call call) {
    call.header("access-control-allow-origin", "*")
        .header("access-control-allow-methods", "POST")
        .header("access-control-allow-headers", "Authorization, Content-Type")
        .header("access-control-max-age", "86400")
        .noContent();
  }

  private void answer(Call call) {
    call.header("access-control-allow-origin", "*")
        .header("access-control-expose-headers", "Retry-After");
    String token = call.bearer();
    if (token == null) {
      throw new ApiError(401, "Send a client token as Authorization: Bearer <token>.");
    }
    call.after(
        tokens
            .verify(token)
            .exceptionally(
                failure -> {
                  throw refusal(TokenException.of(failure));
                }),
        claims -> assign(call, claims.user()));
  }

  private void assign(Call call, String user) {
    var malformed = new ApiError(400, "\"exclude\" must be an array of gateway names.");
    Set<String> excluded = Set.copyOf(call.json().texts("exclude", malformed, malformed));
    GatewayRecord gateway =
        dispatcher
            .assign(user, excluded)
            .orElseThrow(() -> new ApiError(503, "No gateway is running."));
    assignments.increment();
    call.reply(
        200,
        JsonMapper.shared()
            .createObjectNode()
            .put("gateway", gateway.name())
            .put("ws", gateway.ws())
            .put("sse", gateway.sse())
            .put("tcp", gateway.tcp())
            .removeNulls());
  }

  private static ApiError refusal(TokenException refused) {
    int status = refused.reason() == TokenException.Reason.UNAVAILABLE ? 503 : 401;
    return new ApiError(status, refused.getMessage());
  }
}
