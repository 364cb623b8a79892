package io.belfry.monitor.channel.email;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Text;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;

/** Classifies the mail library's exceptions. In SMTP, 4xx is temporary and 5xx is permanent. */
final class SmtpFailures {
  private static final int REPLY_LIMIT = 200;

  /** Microsoft's replies when passwords are turned off, and the library's if only OAuth is left. */
  private static final Pattern NO_PASSWORDS =
      Pattern.compile(
          "5\\.7\\.30\\b|5\\.7\\.139.* is disabled|No authentication mechanisms supported");

  private SmtpFailures() {}

  /** The failure of each recipient who did not get the mail. */
  static Map<String, ChannelFailure> byRecipient(
      SendFailedException failure, List<String> to, SmtpServer server) throws ChannelFailure {
    Map<String, ChannelFailure> refused = new LinkedHashMap<>();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SMTPAddressFailedException one) {
        refused.put(one.getAddress().getAddress(), reply(one.getReturnCode(), one, server));
      }
    }
    boolean sent =
        failure.getValidSentAddresses() != null && failure.getValidSentAddresses().length > 0;
    if (!sent && !refused.keySet().containsAll(to)) {
      throw of(failure, server);
    }
    return refused;
  }

  static ChannelFailure of(MessagingException failure, SmtpServer server) {
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof AuthenticationFailedException) {
      return login(message, server);
    }
    if (failure instanceof SMTPSendFailedException refusal && refusal.getReturnCode() > 0) {
      return reply(refusal.getReturnCode(), refusal, server);
    }
    if (message.contains("STARTTLS is required")) {
      return ChannelFailure.permanent(server + " does not offer STARTTLS; check `security`");
    }
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof UnknownHostException) {
        return ChannelFailure.retry("the host name " + server.host() + " is unknown");
      } else if (cause instanceof SocketTimeoutException) {
        return ChannelFailure.retry(
            "no answer from %s within %s ms; port 465 usually wants `security: tls`, and 587 `starttls`"
                .formatted(server, server.timeout().toMillis()));
      } else if (cause instanceof SSLException) {
        return ChannelFailure.retry(
            "TLS with %s failed: %s; check `host`, `ca-file` and `security`"
                .formatted(server, quote(cause, server)));
      }
      root = cause;
    }
    return ChannelFailure.retry("cannot send through " + server + ": " + quote(root, server));
  }

  /** The reply is not quoted, since a server may repeat what it was sent. */
  private static ChannelFailure login(String message, SmtpServer server) {
    if (message.startsWith("4")) {
      return ChannelFailure.retry(server + " cannot check the login just now");
    }
    return ChannelFailure.permanent(
        NO_PASSWORDS.matcher(message).find()
            ? server
                + " takes no password for this login, as Microsoft 365 may not; turn SMTP AUTH on"
                + " for the mailbox, or use a relay that needs no login or another mail service"
            : server
                + " refuses the login; check `username` and `password`, which QQ, 163 and Gmail want to be an app password");
  }

  private static ChannelFailure reply(int code, Throwable refusal, SmtpServer server) {
    String reason = server + " answers " + quote(refusal, server);
    return code >= 500 ? ChannelFailure.permanent(reason) : ChannelFailure.retry(reason);
  }

  /** A server's reply says why it refuses a mail, but it may repeat what it was sent. */
  private static String quote(Throwable failure, SmtpServer server) {
    String message = String.valueOf(failure.getMessage());
    String password = server.password();
    return Text.line(password == null ? message : message.replace(password, "***"), REPLY_LIMIT);
  }
}
