package io.belfry.monitor.channel.email;

import java.time.Duration;
import java.util.Properties;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * The SMTP server that mail is sent to.
 *
 * @param username absent for a relay that wants no login
 * @param trust absent to trust what the Java runtime trusts
 * @param timeout for connecting, and for each read and write
 */
public record SmtpServer(
    String host,
    int port,
    Security security,
    @Nullable String username,
    @Nullable String password,
    @Nullable SSLSocketFactory trust,
    Duration timeout) {

  /** How the connection is protected. */
  public enum Security {
    TLS(465),
    STARTTLS(587),
    NONE(25);

    private final int usualPort;

    Security(int usualPort) {
      this.usualPort = usualPort;
    }

    public int usualPort() {
      return usualPort;
    }
  }

  public SmtpServer withTrust(@Nullable SSLSocketFactory other) {
    return new SmtpServer(host, port, security, username, password, other, timeout);
  }

  Properties properties() {
    Properties properties = new Properties();
    for (String name : new String[] {"connectiontimeout", "timeout", "writetimeout"}) {
      properties.setProperty("mail.smtp." + name, Long.toString(timeout.toMillis()));
    }
    properties.setProperty("mail.smtp.auth", Boolean.toString(username != null));
    properties.setProperty("mail.smtp.ssl.enable", Boolean.toString(security == Security.TLS));
    // Without `required`, a server that lacks STARTTLS would get the password in clear text.
    for (String name : new String[] {"enable", "required"}) {
      properties.setProperty(
          "mail.smtp.starttls." + name, Boolean.toString(security == Security.STARTTLS));
    }
    properties.setProperty("mail.smtp.ssl.checkserveridentity", "true");
    properties.setProperty("mail.smtp.socketFactory.fallback", "false");
    properties.setProperty("mail.smtp.sendpartial", "true");
    properties.setProperty("mail.smtp.quitwait", "false");
    if (trust != null) {
      properties.put("mail.smtp.ssl.socketFactory", trust);
    }
    return properties;
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
