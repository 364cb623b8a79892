package io.belfry.server.channel;

import io.belfry.http.OutboundClient;
import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.email.EmailChannel;
import io.belfry.monitor.channel.email.SmtpServer;
import io.belfry.monitor.channel.email.SmtpServer.Security;
import io.belfry.server.config.Section;
import io.belfry.server.config.Tls;
import io.belfry.server.support.UserException;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import java.io.UnsupportedEncodingException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLSocketFactory;

/** Reads the keys of an email channel. */
final class EmailConfig {
  private EmailConfig() {}

  static Supplier<Channel> read(Section section, Duration timeout) {
    String host = section.required("host", EmailConfig::host);
    // Either of `port` and `security` implies the other, and neither ever implies clear text.
    int implicitTls = Security.TLS.usualPort();
    Security security =
        section.choice(
            "security",
            section.port("port", implicitTls) == implicitTls ? Security.TLS : Security.STARTTLS);
    int port = section.port("port", security.usualPort());

    Optional<String> username = section.optionalText("username");
    Optional<String> password = section.optionalText("password");
    if (username.isPresent() != password.isPresent()) {
      throw section.missing(username.isPresent() ? "password" : "username");
    }
    InternetAddress from = section.required("from", EmailConfig::address);
    List<InternetAddress> to = section.list("to", EmailConfig::address);
    if (to.isEmpty()) {
      throw section.missing("to");
    }
    Optional<Path> caFile = section.path("ca-file");
    return () -> {
      SSLSocketFactory trust = caFile.map(file -> trust(section, file)).orElse(null);
      var server =
          new SmtpServer(
              host, port, security, username.orElse(null), password.orElse(null), trust, timeout);
      return new EmailChannel(server, from, to);
    };
  }

  private static SSLSocketFactory trust(Section section, Path caFile) {
    try {
      return OutboundClient.tlsContext(Tls.trust(caFile)).getSocketFactory();
    } catch (UserException e) {
      throw section.error("ca-file", caFile + " is not a readable PEM certificate.");
    }
  }

  private static String host(String text) {
    if (!text.matches("[\\w.-]+|\\p{XDigit}*:\\p{XDigit}*:[\\p{XDigit}:.]*")) {
      throw new IllegalArgumentException(
          "must be only a host's name or address; the port goes in `port`.");
    }
    return text;
  }

  private static InternetAddress address(String text) {
    String expected =
        "must be one address, as in ops@example.com or \"Ops <ops@example.com>\". Put several in a list.";
    try {
      var parsed = new InternetAddress(text, true);
      if (!parsed.getAddress().matches("[!-~]+@[!-~]+") || parsed.isGroup()) {
        throw new IllegalArgumentException(expected);
      }
      // Built again, because only this constructor encodes a Chinese name for the header.
      return new InternetAddress(parsed.getAddress(), parsed.getPersonal(), "UTF-8");
    } catch (AddressException | UnsupportedEncodingException e) {
      throw new IllegalArgumentException(expected, e);
    }
  }
}
