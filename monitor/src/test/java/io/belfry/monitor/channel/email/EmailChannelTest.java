package io.belfry.monitor.channel.email;

import static io.belfry.monitor.channel.Channels.PATIENCE;
import static io.belfry.monitor.channel.Channels.failure;
import static io.belfry.monitor.notice.Notices.down;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.ChannelFailure.Verdict;
import io.belfry.monitor.channel.email.SmtpServer.Security;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.Notices;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EmailChannelTest {
  private static final Notice NOTICE = Notices.of(down("爬虫-1"));
  private static final String OPS = "ops@example.com";
  private static final String BOSS = "boss@example.com";
  private static SSLContext tls;

  @BeforeAll
  static void makeCertificate(@TempDir Path folder) throws Exception {
    tls = MailServer.selfSigned(folder);
  }

  @ParameterizedTest
  @EnumSource(Security.class)
  void logsInAndDelivers(Security security) throws Exception {
    try (var server = new MailServer(security, tls)) {
      EmailChannel channel = channel(server.settings());
      channel.check();
      assertThat(server.mails(OPS)).isEmpty();
      channel.send(Notices.of(Language.ZH, NOTICE.alerts()));

      assertThat(server.mails(BOSS)).hasSize(1);
      MimeMessage mail = server.mails(OPS).get(0);
      assertThat(mail.getSubject()).isEqualTo("[Belfry] crawlers/爬虫-1 已宕机");
      assertThat(mail.getContent()).asString().contains("剩余 2 个", Notices.CONSOLE);
      assertThat(mail.getSentDate()).isNotNull();
    }
  }

  @Test
  void namesStayText() throws Exception {
    try (var server = new MailServer(Security.NONE, tls)) {
      channel(server.settings()).send(Notices.massDeath(Language.EN));
      channel(server.settings()).send(Notices.of(down("a\r\nBcc: x@example.com\r\n.\r\n")));

      MimeMessage mass = server.mails(OPS).get(0);
      assertThat(mass.getContentType()).startsWith("text/plain");
      assertThat(mass.getContent().toString().lines())
          .filteredOn(line -> line.contains("<!channel>&_*\"'爬虫"))
          .hasSize(200);
      assertThat(server.mails(OPS).get(1).getHeader("Bcc")).isNull();
    }
  }

  @Test
  void outputIsQuotedInTheBodyAlone() throws Exception {
    try (var server = new MailServer(Security.NONE, tls)) {
      channel(server.settings()).send(Notices.of(Notices.failed("export", Notices.AWKWARD_OUTPUT)));

      MimeMessage mail = server.mails(OPS).get(0);
      assertThat(mail.getSubject()).isEqualTo("[Belfry] Job jobs/export has failed");
      assertThat(mail.getHeader("Bcc")).isNull();
      assertThat(mail.getContent().toString().lines())
          .containsSequence(Notices.AWKWARD_OUTPUT.lines().map(line -> "> " + line).toList());
    }
  }

  @Test
  void neverFallsBackToClearText() throws Exception {
    try (var server = new MailServer(Security.NONE, tls)) {
      var wanted =
          new SmtpServer(
              "127.0.0.1",
              server.port(),
              Security.STARTTLS,
              "u",
              MailServer.PASSWORD,
              null,
              PATIENCE);
      ChannelFailure failure = failure(channel(wanted), NOTICE);
      assertThat(failure.verdict()).isEqualTo(Verdict.PERMANENT);
      assertThat(failure.reason()).contains("does not offer STARTTLS");
      assertThat(server.logins()).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(
      value = Security.class,
      names = {"TLS", "STARTTLS"})
  void refusesACertificateThatIsUntrustedOrForAnotherName(Security security) throws Exception {
    try (var server = new MailServer(security, tls)) {
      var untrusted =
          new SmtpServer(
              "127.0.0.1", server.port(), security, "u", MailServer.PASSWORD, null, PATIENCE);
      var misnamed =
          new SmtpServer(
              "localhost",
              server.port(),
              security,
              "u",
              MailServer.PASSWORD,
              tls.getSocketFactory(),
              PATIENCE);
      assertThat(failure(channel(untrusted), NOTICE).reason()).contains("TLS", "ca-file");
      assertThat(failure(channel(misnamed), NOTICE).reason()).contains("TLS", "localhost");
      assertThat(server.logins()).isZero();
    }
  }

  @Test
  void plainSmtpToATlsPortTimesOutWithTheFix() throws Exception {
    try (var server = new MailServer(Security.TLS, tls)) {
      var plain =
          new SmtpServer(
              "127.0.0.1", server.port(), Security.NONE, null, null, null, Duration.ofMillis(200));
      ChannelFailure failure = failure(channel(plain), NOTICE);
      assertThat(failure.verdict()).isEqualTo(Verdict.RETRY);
      assertThat(failure.reason()).contains("within 200 ms", "`security: tls`");
    }
  }

  @Test
  void aWrongPasswordIsPermanentAndIsNotShown() throws Exception {
    try (var server = new MailServer(Security.NONE, tls)) {
      var wrong =
          new SmtpServer(
              "127.0.0.1", server.port(), Security.NONE, "u", "hush-wrong", null, PATIENCE);
      ChannelFailure failure = assertThrows(ChannelFailure.class, channel(wrong)::check);
      assertThat(failure.verdict()).isEqualTo(Verdict.PERMANENT);
      assertThat(failure)
          .hasNoCause()
          .message()
          .contains("refuses the login")
          .doesNotContain("hush");
      assertThat(wrong.toString()).doesNotContain("hush");
    }
  }

  @Test
  void anUnknownRecipientIsReportedAndHoldsNobodyUp() throws Exception {
    try (var server = new MailServer(Security.NONE, tls)) {
      server.refuse(BOSS, 550);
      ChannelFailure failure = failure(channel(server.settings()), NOTICE);
      assertThat(failure.verdict()).isEqualTo(Verdict.PARTIAL);
      assertThat(failure.reason()).contains(BOSS, "550");

      server.refuse(OPS, 550);
      assertThat(failure(channel(server.settings()), NOTICE).verdict())
          .isEqualTo(Verdict.PERMANENT);
      assertThat(server.mails(OPS)).hasSize(1);
    }
  }

  @Test
  void aDeferredRecipientIsRetriedAlone() throws Exception {
    try (var server = new MailServer(Security.NONE, tls)) {
      EmailChannel channel = channel(server.settings());
      server.refuse(BOSS, 451);
      assertThat(failure(channel, NOTICE).verdict()).isEqualTo(Verdict.RETRY);
      assertThat(failure(channel, NOTICE).verdict()).isEqualTo(Verdict.RETRY);
      server.refuseNothing();
      channel.send(NOTICE);

      assertThat(server.mails(OPS)).hasSize(1);
      assertThat(server.mails(BOSS)).hasSize(1);
    }
  }

  @Test
  void aRefusedSenderOrMessageReachesNobody() throws Exception {
    try (var server = new MailServer(Security.NONE, tls)) {
      EmailChannel channel = channel(server.settings());
      server.refuse("belfry@example.com", 553);
      assertThat(failure(channel, NOTICE).verdict()).isEqualTo(Verdict.PERMANENT);

      server.refuseNothing();
      server.refuse(BOSS, 550);
      server.refuse(MailServer.DATA, 451);
      ChannelFailure failure = failure(channel, NOTICE);
      assertThat(failure.verdict()).isEqualTo(Verdict.RETRY);
      assertThat(failure.reason()).contains("451");
      assertThat(server.mails(OPS)).isEmpty();
    }
  }

  private static EmailChannel channel(SmtpServer server) throws AddressException {
    return new EmailChannel(
        server,
        new InternetAddress("belfry@example.com"),
        List.of(new InternetAddress(OPS), new InternetAddress(BOSS)));
  }
}
