package io.belfry.server.push;

import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.Publisher;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.handler.codec.http.HttpMethod;

/** {@code POST /v1/messages}. */
final class MessagesRoute {
  private final Publisher publisher;
  private final Counter accepted;
  private final Counter invalid;
  private final Counter tooLarge;
  private final Counter unconfirmed;

  MessagesRoute(Publisher publisher, MeterRegistry meters) {
    this.publisher = publisher;
    accepted =
        Counter.builder("belfry.publish.accepted")
            .description("Messages published over HTTP")
            .register(meters);
    invalid = refused("invalid", meters);
    tooLarge = refused("too-large", meters);
    unconfirmed = refused("unconfirmed", meters);
  }

  private static Counter refused(String reason, MeterRegistry meters) {
    return Counter.builder("belfry.publish.refused")
        .description("Requests to publish that were refused, each a message or a batch")
        .tag("reason", reason)
        .register(meters);
  }

  void mount(Api api) {
    api.route(HttpMethod.POST, "/v1/messages", Access.PUBLISHER, this::publish);
  }

  private void publish(Call call) {
    Publisher.Checked checked;
    try {
      checked = publisher.checkAndCount(call.body());
    } catch (BadMessageException e) {
      (e.tooLarge() ? tooLarge : invalid).increment();
      throw new ApiError(e.tooLarge() ? 413 : 400, "Nothing was published: " + e.getMessage());
    }
    call.after(
        publisher
            .append(checked.entries())
            .exceptionally(
                failure -> {
                  unconfirmed.increment();
                  throw new ApiError(
                      503,
                      "The log did not confirm the write. Retry; give messages an id to avoid repeats.");
                }),
        done -> {
          accepted.increment(checked.messages());
          call.accepted();
        });
  }
}
