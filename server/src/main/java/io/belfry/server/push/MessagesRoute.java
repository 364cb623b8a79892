package io.belfry.server.push;

import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.Publisher;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import io.netty.handler.codec.http.HttpMethod;
import java.util.concurrent.CompletableFuture;

/** {@code POST /v1/messages}. */
record MessagesRoute(Publisher publisher) {
  void mount(Api api) {
    api.route(HttpMethod.POST, "/v1/messages", Access.PUBLISHER, this::publish);
  }

  private void publish(Call call) {
    CompletableFuture<Void> written;
    try {
      written = publisher.append(publisher.check(call.body()));
    } catch (BadMessageException e) {
      throw new ApiError(e.tooLarge() ? 413 : 400, "Nothing was published: " + e.getMessage());
    }
    call.after(
        written.exceptionally(
            failure -> {
              throw new ApiError(
                  503,
                  "The log did not confirm the write. Retry; give messages an id to avoid repeats.");
            }),
        done -> call.accepted());
  }
}
