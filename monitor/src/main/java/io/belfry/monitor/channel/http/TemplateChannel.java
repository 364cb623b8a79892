package io.belfry.monitor.channel.http;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.template.RequestTemplate;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Notice;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A webhook whose request is the user's template. Any 2xx means that the receiver has it. */
public final class TemplateChannel implements HttpChannel {
  /** What one request stands for. */
  public enum Each {
    NOTICE,
    ALERT
  }

  private final Endpoint endpoint;
  private final RequestTemplate template;
  private final Each each;
  private final boolean acknowledge;

  /**
   * The alerts that were taken in earlier attempts at a notice. Without it, a notice with more
   * alerts than the service's rate limit allows would never get through. It has its own lock.
   */
  private final Set<String> taken = new HashSet<>();

  /**
   * @param acknowledge whether its readers get the link to acknowledge, and hear who did
   */
  public TemplateChannel(
      Endpoint endpoint, RequestTemplate template, Each each, boolean acknowledge) {
    this.endpoint = endpoint;
    this.template = template;
    this.each = each;
    this.acknowledge = acknowledge;
  }

  @Override
  public Endpoint endpoint() {
    return endpoint;
  }

  @Override
  public boolean takesAcks() {
    return acknowledge;
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    // A test may come between two attempts at a real notice, and must not change its state.
    if (each == Each.NOTICE || notice.alerts().get(0).kind() == AlertKind.TEST) {
      post(notice);
      return;
    }
    synchronized (taken) {
      taken.retainAll(
          notice.alerts().stream().map(TemplateChannel::key).collect(Collectors.toSet()));
      for (Alert alert : notice.alerts()) {
        if (!taken.contains(key(alert))) {
          post(notice.withAlerts(List.of(alert)));
          taken.add(key(alert));
        }
      }
      taken.clear();
    }
  }

  private void post(Notice notice) throws ChannelFailure {
    RequestTemplate.Filled request = template.fill(notice);
    endpoint.post(request.headers(), request.body()).requireSuccess();
  }

  private static String key(Alert alert) {
    return alert.id() + " " + alert.status();
  }
}
