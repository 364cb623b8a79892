package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.Recipients;
import io.belfry.monitor.notice.Notice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One request for each number, so that a wrong or throttled number does not fail the others. */
public final class SmsChannel implements HttpChannel {
  /** An account with a provider. It is a value, and its {@code toString} shows no secret. */
  public interface Account {
    Endpoint endpoint();

    void send(Notice notice, String number) throws ChannelFailure;
  }

  private final Account account;
  private final Recipients recipients;

  public SmsChannel(Account account, List<String> numbers) {
    this.account = account;
    this.recipients = new Recipients(numbers, SmsChannel::lastDigits);
  }

  @Override
  public Endpoint endpoint() {
    return account.endpoint();
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    recipients.send(notice, this::sendTo);
  }

  private Map<String, ChannelFailure> sendTo(Notice notice, List<String> numbers) {
    Map<String, ChannelFailure> failures = new LinkedHashMap<>();
    for (String number : numbers) {
      try {
        account.send(notice, number);
      } catch (ChannelFailure failure) {
        failures.put(number, failure);
      }
    }
    return failures;
  }

  /** Other channels pass a failure on, so it does not show the whole number. */
  private static String lastDigits(String number) {
    return "***" + number.substring(Math.max(0, number.length() - 4));
  }
}
