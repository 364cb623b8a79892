package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import java.net.URI;
import java.util.Map;

/**
 * Sends SMS through Twilio. Success means queued, not yet delivered.
 *
 * @param from a number, a sender's name, or a messaging service's SID
 */
public record TwilioAccount(Endpoint endpoint, String from) implements SmsChannel.Account {
  public static final URI ENDPOINT = URI.create("https://api.twilio.com");

  /** Twilio takes 1,600 characters but bills by the segment: this is three, of Latin text. */
  private static final int TEXT_BYTES = 450;

  public TwilioAccount(Endpoint api, String sid, String authToken, String from) {
    this(
        api.withPath("/2010-04-01/Accounts/" + sid + "/Messages.json").withBasic(sid, authToken),
        from);
  }

  @Override
  public void send(Notice notice, String number) throws ChannelFailure {
    String sender = from.matches("MG\\p{XDigit}{32}") ? "MessagingServiceSid" : "From";
    String text = new NoticeText(notice).bodyWithoutOutputs(TEXT_BYTES);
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
