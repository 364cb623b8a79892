package io.belfry.server.watch.oncall;

import static io.netty.handler.codec.http.HttpMethod.GET;
import static io.netty.handler.codec.http.HttpMethod.HEAD;
import static io.netty.handler.codec.http.HttpMethod.POST;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.monitor.admin.AckService;
import io.belfry.monitor.admin.OutdatedMonitorsException;
import io.belfry.monitor.state.AckToken;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.LeaderRequest.AckTerms;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.Call;
import io.belfry.server.watch.oncall.AckPage.Refusal;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * The link in a notice. Mail scanners and chats' previews fetch links, so only the form's button
 * changes anything.
 */
public record AckLinkRoutes(Api api, AckService acks, Supplier<ZoneId> zone) {
  private static final String PATH = "/ack/:token";

  private record Answer(int status, String html) {
    static Answer of(AckPage page, Refusal refusal) {
      return new Answer(refusal.status, page.refusal(refusal));
    }
  }

  public void mount() {
    api.route(GET, PATH, Access.ANYONE, call -> serve(call, null));
    api.route(HEAD, PATH, Access.ANYONE, call -> serve(call, null));
    api.route(POST, PATH, Access.ANYONE, call -> serve(call, submitted(call.body())));
  }

  private void serve(Call call, @Nullable AckTerms terms) {
    call.header("cache-control", "no-store")
        .header("referrer-policy", "no-referrer")
        .header("x-robots-tag", "noindex")
        .header("x-content-type-options", "nosniff")
        .header("content-security-policy", AckPage.SECURITY_POLICY);
    var page = new AckPage(AckPage.language(call.acceptLanguage()), zone.get());
    String token = call.pathParam("token");
    call.after(
        AckToken.wellFormed(token)
            ? api.onWorker(() -> answer(page, token, terms))
            : CompletableFuture.completedFuture(Answer.of(page, Refusal.INVALID)),
        answer ->
            call.reply(answer.status(), "text/html; charset=utf-8", answer.html().getBytes(UTF_8)));
  }

  private Answer answer(AckPage page, String text, @Nullable AckTerms terms)
      throws InterruptedException {
    try {
      AckToken token = acks.verify(text).orElse(null);
      if (token == null || !Instant.now().isBefore(token.expires())) {
        return Answer.of(page, token == null ? Refusal.INVALID : Refusal.EXPIRED);
      }
      AckService.Acknowledged outcome =
          terms == null ? null : acks.acknowledge(token::serves, terms);
      List<Incident> open = acks.open(token::serves);
      if (open.isEmpty()) {
        return Answer.of(page, Refusal.NOTHING_OPEN);
      }
      return new Answer(200, outcome == null ? page.form(open) : page.done(outcome, open));
    } catch (KeeperException e) {
      return Answer.of(page, Refusal.UNAVAILABLE);
    } catch (OutdatedMonitorsException e) {
      return Answer.of(page, Refusal.OUTDATED);
    }
  }

  /** Null unless the body is the form, sent by its button. */
  private static @Nullable AckTerms submitted(byte[] body) {
    Map<String, List<String>> fields;
    try {
      fields = new QueryStringDecoder(new String(body, UTF_8), false).parameters();
    } catch (IllegalArgumentException malformed) {
      return null;
    }
    UnaryOperator<String> field = name -> String.join(" ", fields.getOrDefault(name, List.of()));
    if (!field.apply("action").equals("acknowledge")) {
      return null;
    }
    return new AckTerms(
        OperatorInput.line(field.apply("by"), OperatorInput.MAX_BY_LENGTH),
        OperatorInput.line(field.apply("note"), OperatorInput.MAX_NOTE_LENGTH),
        AckService.DEFAULT_LENGTH);
  }
}
