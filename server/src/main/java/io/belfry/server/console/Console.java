package io.belfry.server.console;

import static io.netty.handler.codec.http.HttpMethod.GET;
import static io.netty.handler.codec.http.HttpMethod.POST;

import com.google.common.base.Ticker;
import io.belfry.server.host.LocalNode;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import io.belfry.server.role.ServiceContext;
import java.net.URI;
import java.util.Map;
import java.util.Objects;

/** The web console: static files that call the same API as the commands, and the way to sign in. */
public final class Console {
  private final LocalNode node;
  private final SignInCodes codes = new SignInCodes(Ticker.systemTicker());

  private Console(LocalNode node) {
    this.node = node;
  }

  public static Console mount(ServiceContext context) {
    var console = new Console(context.node());
    var assets = new Assets();
    Api api = context.api();
    api.route(GET, "/", Access.ANYONE, call -> assets.serve(call, Assets.PAGE));
    api.route(
        GET, "/console/:file", Access.ANYONE, call -> assets.serve(call, call.pathParam("file")));
    api.route(
        GET,
        "/console/:folder/:file",
        Access.ANYONE,
        call -> assets.serve(call, call.pathParam("folder") + "/" + call.pathParam("file")));
    api.route(POST, "/v1/console/codes", Access.READER, console::issue);
    api.route(POST, "/v1/console/sign-in", Access.ANYONE, console::redeem);
    return console;
  }

  /**
   * The address to print at start. It signs in only on the local default server: anywhere else, the
   * output may go to a log that people without the key can read.
   */
  public URI link() {
    boolean local = node.generatesApiKey() && node.bind().isLoopbackAddress();
    return local ? link(node.url(), codes.issue(node.apiKeys().get(0))) : node.url();
  }

  /** A browser does not send the fragment, so the code stays out of proxies' logs. */
  public static URI link(URI server, String code) {
    return URI.create(server.toString().replaceFirst("/+$", "") + "/#code=" + code);
  }

  /** A code stands for the caller's own key, so the read key cannot gain more by it. */
  private void issue(Call call) {
    call.reply(200, Map.of("code", codes.issue(Objects.requireNonNull(call.bearer()))));
  }

  private void redeem(Call call) {
    var invalid = new ApiError(401, "This link has expired or was used already.");
    String key =
        call.json().text("code", invalid).flatMap(codes::redeem).orElseThrow(() -> invalid);
    call.reply(200, Map.of("key", key));
  }
}
