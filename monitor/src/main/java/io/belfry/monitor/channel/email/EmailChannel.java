package io.belfry.monitor.channel.email;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.Recipients;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One plain-text mail for all recipients, over a connection of its own. */
public final class EmailChannel implements Channel {
  private static final Logger LOG = LoggerFactory.getLogger(EmailChannel.class);
  private static final int TEXT_BYTES = 2_000_000;
  private static final String CHARSET = "UTF-8";

  private final SmtpServer server;
  private final InternetAddress from;
  private final List<InternetAddress> to;
  private final Recipients recipients;
  private final Session session;

  public EmailChannel(SmtpServer server, InternetAddress from, List<InternetAddress> to) {
    this.server = server;
    this.from = from;
    this.to = List.copyOf(to);
    this.recipients =
        new Recipients(to.stream().map(InternetAddress::getAddress).toList(), address -> address);
    Properties properties = server.properties();
    // Without these two the library looks up this machine's name, which can take seconds.
    properties.setProperty("mail.from", from.getAddress());
    properties.setProperty("mail.smtp.localhost", from.getAddress().replaceFirst(".*@", ""));
    this.session = Session.getInstance(properties);
  }

  @Override
  public boolean takesAcks() {
    return true;
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    recipients.send(notice, this::sendTo);
  }

  @Override
  public void check() throws ChannelFailure {
    try {
      disconnect(connect());
    } catch (MessagingException e) {
      throw SmtpFailures.of(e, server);
    }
  }

  private Map<String, ChannelFailure> sendTo(Notice notice, List<String> addresses)
      throws ChannelFailure {
    try {
      MimeMessage mail = compose(notice, addresses);
      Transport transport = connect();
      try {
        transport.sendMessage(mail, mail.getAllRecipients());
      } finally {
        disconnect(transport);
      }
      return Map.of();
    } catch (SendFailedException e) {
      return SmtpFailures.byRecipient(e, addresses, server);
    } catch (MessagingException e) {
      throw SmtpFailures.of(e, server);
    }
  }

  private MimeMessage compose(Notice notice, List<String> addresses) throws MessagingException {
    NoticeText text = new NoticeText(notice);
    MimeMessage mail = new MimeMessage(session);
    mail.setFrom(from);
    mail.setRecipients(
        Message.RecipientType.TO,
        to.stream()
            .filter(one -> addresses.contains(one.getAddress()))
            .distinct()
            .toArray(InternetAddress[]::new));
    // A name that looks like an encoded word would otherwise be decoded by the reader's program.
    mail.setSubject(text.title().replace("=?", "= ?"), CHARSET);
    mail.setHeader("Auto-Submitted", "auto-generated");
    mail.setText(text.body(TEXT_BYTES, UnaryOperator.identity()) + "\n", CHARSET);
    mail.saveChanges();
    return mail;
  }

  private Transport connect() throws MessagingException {
    Transport transport = session.getTransport("smtp");
    transport.connect(server.host(), server.port(), server.username(), server.password());
    return transport;
  }

  /** A failure here must not count, or a mail that the server has taken would be sent again. */
  private void disconnect(Transport transport) {
    try {
      transport.close();
    } catch (MessagingException e) {
      LOG.debug("{} did not end the session cleanly", server, e);
    }
  }
}
