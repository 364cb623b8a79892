package io.belfry.monitor.channel.webhook;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.channel.http.HttpChannel;
import io.belfry.monitor.channel.http.ProviderResponse;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.notice.Wording;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Belfry's own JSON. Any 2xx means that the receiver has it. */
public final class WebhookChannel extends HttpChannel {
  private static final int VERSION = 1;
  private static final int TOO_LARGE = 413;

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Body(int version, String id, List<Entry> alerts, @Nullable String console) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Entry(
      String id,
      String kind,
      String status,
      @Nullable String group,
      @Nullable String member,
      String since,
      String summary,
      @Nullable String host,
      @Nullable Integer exitStatus,
      @Nullable Integer left,
      @Nullable Boolean reminder,
      @Nullable String resolvedAt,
      @Nullable String replacedBy) {}

  public WebhookChannel(Endpoint endpoint) {
    super(endpoint);
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    List<Entry> entries = notice.alerts().stream().map(alert -> entry(alert, notice)).toList();
    post(notice.id(), entries, notice.consoleUrl());
  }

  private void post(String id, List<Entry> entries, @Nullable String console)
      throws ChannelFailure {
    ProviderResponse reply = endpoint.postJson(new Body(VERSION, id, entries, console));
    if (reply.status() == TOO_LARGE && entries.size() > 1) {
      // A notice of many deaths would exceed the receiver's body limit in every retry, so split it.
      int half = entries.size() / 2;
      post(id + "a", entries.subList(0, half), console);
      post(id + "b", entries.subList(half, entries.size()), console);
    } else {
      reply.requireSuccess();
    }
  }

  private static Entry entry(Alert alert, Notice notice) {
    Resolution resolution = alert.resolution();
    return new Entry(
        alert.id(),
        alert.kind().label(),
        alert.status(),
        alert.group(),
        alert.member(),
        alert.since().toString(),
        Wording.summary(alert, notice.language()),
        alert.facts().host(),
        alert.facts().exitStatus(),
        alert.facts().left(),
        alert.reminder() ? true : null,
        resolution == null ? null : resolution.at().toString(),
        resolution == null ? null : resolution.newcomer());
  }
}
