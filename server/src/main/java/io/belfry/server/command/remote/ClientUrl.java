package io.belfry.server.command.remote;

import io.belfry.server.support.UserException;
import java.util.function.Function;

/** Hands the server's address to the Java client, which cannot use every valid one. */
final class ClientUrl {
  private ClientUrl() {}

  static <T> T open(ServerOptions server, Function<String, T> client) {
    try {
      return client.apply(server.url().toString());
    } catch (IllegalArgumentException e) {
      throw new UserException("Cannot use " + server.url() + ": " + e.getMessage() + ".", e);
    }
  }
}
