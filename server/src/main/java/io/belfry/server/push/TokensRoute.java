package io.belfry.server.push;

import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.Names;
import io.belfry.push.token.Tokens;
import io.belfry.server.config.Units;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import io.belfry.server.http.JsonBody;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** {@code POST /v1/tokens}, for commands that have the API key but not the secret. */
public final class TokensRoute {
  public static final String PATH = "/v1/tokens";
  public static final String USUAL_LIFE = "1h";

  private TokensRoute() {}

  public static void add(Api api, Tokens tokens, GatewayConfig config) {
    int nameBytes = config.messageLimits().nameBytes();
    api.route(HttpMethod.POST, PATH, Access.OPERATOR, call -> answer(call, tokens, nameBytes));
  }

  /** A refusal is an {@link IllegalArgumentException} that says why. */
  public static String mint(
      Tokens tokens, int nameBytes, String user, List<String> topics, Duration life) {
    if (!tokens.canMint()) {
      throw new IllegalArgumentException(
          "This server takes tokens from its identity provider only. Set tokens.secret as well.");
    }
    if (life.toSeconds() < 1) {
      throw new IllegalArgumentException("A token must last 1s or more.");
    }
    topics.forEach(topic -> TokenConfig.checkGrant(topic, nameBytes));
    try {
      return tokens.mint(Names.check("user", user, nameBytes), life, topics);
    } catch (BadMessageException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static void answer(Call call, Tokens tokens, int nameBytes) {
    var wrongKeys = new ApiError(400, "The keys are user, topics (an array) and for.");
    JsonBody body = call.json().only(wrongKeys, "user", "topics", "for");
    List<String> topics = body.texts("topics", wrongKeys, notText("a topic"));
    String life = body.text("for", notText("for")).orElse(USUAL_LIFE);
    String user = body.text("user", notText("user")).orElseThrow(() -> notText("user"));
    try {
      call.reply(200, Map.of("token", mint(tokens, nameBytes, user, topics, Units.duration(life))));
    } catch (IllegalArgumentException e) {
      throw new ApiError(400, String.valueOf(e.getMessage()));
    }
  }

  private static ApiError notText(String what) {
    return new ApiError(400, what + " must be a string or an integer");
  }
}
