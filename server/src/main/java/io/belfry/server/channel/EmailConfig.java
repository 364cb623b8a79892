package io.belfry.server.channel;

import io.belfry.http.OutboundClient;
import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.email.EmailChannel;
import io.belfry.monitor.channel.email.SmtpServer;
import io.belfry.monitor.channel.email.SmtpServer.Security;
import io.belfry.server.config.Section;
import io.belfry.server.config.TlsConfig;
import io.belfry.server.config.ValueParser;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import java.io.UnsupportedEncodingException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLSocketFactory;

/**
 * {@code type: email}. Addresses are kept as text, because {@link InternetAddress} is mutable and
 * its {@code equals} ignores the name.
 */
record EmailConfig(SmtpServer server, String from, List<String> to, Optional<Path> caFile)
    implements ProviderConfig {

  static EmailConfig read(Section section, Duration timeout) {
    String host =
        section.required(
            "host",
            ValueParser.matching(
                "[\\w.-]+|\\p{XDigit}*:\\p{XDigit}*:[\\p{XDigit}:.]*",
                "must be only a host's name or address; the port goes in `port`."));
    // Either of `port` and `security` implies the other, and neither ever implies clear text.
    int implicitTls = Security.TLS.usualPort();
    Security security =
        section.choice(
            "security",
            section.port("port", implicitTls) == implicitTls ? Security.TLS : Security.STARTTLS);
    int port = section.port("port", security.usualPort());

    String username = section.optionalText("username").orElse(null);
    String password = section.optionalText("password").orElse(null);
    if ((username == null) != (password == null)) {
      throw section.missing(username == null ? "username" : "password");
    }
    var server = new SmtpServer(host, port, security, username, password, null, timeout);
    String from = section.required("from", EmailConfig::checkAddress);
    List<String> to = section.requiredList("to", EmailConfig::checkAddress);
    return new EmailConfig(server, from, to, section.path("ca-file"));
  }

  @Override
  public Channel open() {
    SSLSocketFactory trust =
        caFile
            .map(file -> OutboundClient.tlsContext(TlsConfig.trust(file)).getSocketFactory())
            .orElse(null);
    return new EmailChannel(
        server.withTrust(trust), address(from), to.stream().map(EmailConfig::address).toList());
  }

  private static String checkAddress(String text) {
    address(text);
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
