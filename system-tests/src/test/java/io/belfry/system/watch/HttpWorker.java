package io.belfry.system.watch;

import io.belfry.testkit.Belfry;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A member that beats four times a second at the first of some processes that takes it. */
final class HttpWorker implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final ScheduledExecutorService beats = Executors.newSingleThreadScheduledExecutor();

  HttpWorker(String name, String timeout, Belfry... servers) {
    String body =
        "{\"group\":\"crawlers\",\"member\":\"%s\",\"process\":\"p\",\"timeout\":\"%s\"}"
            .formatted(name, timeout);
    beats.scheduleWithFixedDelay(() -> beat(body, servers), 0, 250, TimeUnit.MILLISECONDS);
  }

  private static void beat(String body, Belfry... servers) {
    for (Belfry server : servers) {
      var request =
          HttpRequest.newBuilder(server.url().resolve("/v1/heartbeats"))
              .header("Authorization", "Bearer " + Belfry.MEMBER_KEY)
              .timeout(Duration.ofSeconds(1))
              .POST(HttpRequest.BodyPublishers.ofString(body));
      if (HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.discarding())
          .handle((reply, failure) -> failure == null && reply.statusCode() == 200)
          .join()) {
        return;
      }
    }
  }

  /** Stops without a farewell. */
  @Override
  public void close() {
    beats.shutdownNow();
  }
}
