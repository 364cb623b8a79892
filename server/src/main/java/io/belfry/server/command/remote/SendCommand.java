package io.belfry.server.command.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.client.BelfryException;
import io.belfry.client.BelfryPublisher;
import io.belfry.client.Json;
import io.belfry.client.Publication;
import io.belfry.server.support.UserException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code belfry send}: publishes one message. */
@Command(
    name = "send",
    description = "Publishes a message to a user, a topic or everyone.",
    customSynopsis = "belfry send [OPTIONS] (USER | --topic TOPIC | --everyone) DATA")
public final class SendCommand implements Callable<Integer> {
  /** Enough for a hiccup, and short for somebody who forgot to start the server. */
  private static final Duration RETRIES = Duration.ofSeconds(2);

  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private ServerOptions server = new ServerOptions();

  @Option(names = "--topic", paramLabel = "TOPIC", description = "Send to its subscribers.")
  private @Nullable String topic;

  @Option(names = "--everyone", description = "Send to every connection.")
  private boolean everyone;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description =
          "Clients drop a message whose id and data they have just seen. Default: a random one.")
  private @Nullable String id;

  @Parameters(
      paramLabel = "[USER] DATA",
      hideParamSyntax = true,
      description = "DATA is JSON, or else a string. A lone - reads it from standard input.")
  private List<String> words = List.of();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Publication message = id == null ? publication() : publication().withId(id);
    try {
      ClientUrl.open(server, url -> BelfryPublisher.create(url, server.apiKey()))
          .withHttpClient(server.http())
          .withRetriesFor(RETRIES)
          .publish(message);
    } catch (BelfryException e) {
      throw explain(e, message);
    }
    System.out.println(
        server.json()
            ? "{\"accepted\":true,\"id\":" + Json.quote(message.id()) + "}"
            : "Accepted.");
    return 0;
  }

  private UserException explain(BelfryException failure, Publication message) {
    String detail = String.valueOf(failure.getMessage());
    if (failure.status() == 0) {
      return NoAnswer.error(detail);
    }
    if (failure.status() == 401) {
      return new UserException(server.wrongKey(), failure);
    }
    return new UserException(
        failure.status() < 500
            ? "Refused: " + detail
            : "Not confirmed: %s. Sending again is safe with --id %s"
                .formatted(detail, message.id()),
        failure);
  }

  private Publication publication() throws IOException {
    int recipients = (topic == null ? 0 : 1) + (everyone ? 1 : 0);
    if (words.isEmpty() || recipients + words.size() != 2) {
      throw new ParameterException(
          spec.commandLine(),
          "Give one of USER, --topic and --everyone, then DATA. Put quotes round DATA with spaces.");
    }
    String data = words.get(words.size() - 1);
    if (data.equals("-")) {
      // The byte-order mark and the last line end are the editor's, not the message's.
      data = new String(System.in.readAllBytes(), UTF_8).replaceAll("\\A\uFEFF|\\r?\\n\\z", "");
    }
    String json = Json.isValue(data) ? data : Json.quote(data);
    if (topic != null) {
      return Publication.toTopic(topic, json);
    }
    return everyone ? Publication.toEveryone(json) : Publication.toUser(words.get(0), json);
  }
}
