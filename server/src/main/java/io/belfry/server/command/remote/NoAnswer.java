package io.belfry.server.command.remote;

import io.belfry.server.support.UserException;
import java.util.regex.Pattern;

/** What a command says when it cannot talk to its server. */
public final class NoAnswer {
  /** The words for an untrusted or misnamed certificate. The clients pass on only words. */
  private static final Pattern CERTIFICATE =
      Pattern.compile(" certific|subject alternative|name matching");

  private NoAnswer() {}

  public static UserException error(String detail) {
    return new UserException(
        detail
            + (CERTIFICATE.matcher(detail).find()
                ? ". The certificate must be trusted, and must name the host in --url or http.url."
                    + " A self-signed one is trusted as tls.certificate in --config."
                : ". Is `belfry serve` running there, and is http or https right?"
                    + " Name another server with --url or --config."));
  }
}
