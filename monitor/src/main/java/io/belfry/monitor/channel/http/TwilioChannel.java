package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.Recipients;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** SMS, with one request for each number. Success means queued, not yet delivered. */
public final class TwilioChannel extends HttpChannel {
  public static final URI ENDPOINT = URI.create("https://api.twilio.com");

  /** Twilio takes 1,600 characters but bills by the segment: this is three, of Latin text. */
  private static final int TEXT_BYTES = 450;

  private final String from;
  private final Recipients recipients;

  /** {@code from} is a number, a sender's name, or a messaging service's SID. */
  public TwilioChannel(
      Endpoint endpoint, String accountSid, String authToken, String from, List<String> to) {
    super(
        endpoint
            .withPath("/2010-04-01/Accounts/" + accountSid + "/Messages.json")
            .withBasic(accountSid, authToken));
    this.from = from;
    this.recipients = Recipients.phones(to);
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    recipients.sendToEach(notice, this::sendTo);
  }

  private void sendTo(Notice notice, String number) throws ChannelFailure {
    String sender = from.matches("MG\\p{XDigit}{32}") ? "MessagingServiceSid" : "From";
    String text = new NoticeText(notice).body(TEXT_BYTES, UnaryOperator.identity());
    ProviderResponse reply = endpoint.postForm(Map.of("To", number, sender, from, "Body", text));
    // A message that was created and has failed already has its code in another field.
    String field = reply.successful() ? "error_code" : "code";
    reply.requireCode(field, "0", code -> reply.failure(", Twilio error " + code + hint(code)));
  }

  private static String hint(String code) {
    return switch (code) {
      case "20003" -> ": check `account-sid` and `auth-token`";
      case "21211", "21614" -> ": not a mobile number";
      case "21408" -> ": the account may not send to that region";
      case "21606", "21212" -> ": check `from`";
      case "21608" -> ": a trial account can only send to verified numbers";
      case "21610" -> ": the recipient has replied STOP";
      default -> "";
    };
  }
}
